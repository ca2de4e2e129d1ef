"""What harnesses tell the worker unasked."""

import logging
import threading

from axiowl.delivery import claim, notices
from axiowl.errors import AxiOwlError
from axiowl.model import Phase, Proof
from axiowl.providers import table
from axiowl.providers.edge import Report
from axiowl.routing import identity, send
from axiowl.store import messages, sql
from axiowl.store.database import transaction
from axiowl.store.models import Message

_log = logging.getLogger(__name__)

_latest_written = sql.Prepared(
    lambda reader, sender: (
        Message.select()
        .where(Message.recipient_id == reader, Message.sender_id.concat("") == sender)
        .where(Message.phase != Phase.QUEUED, Message.written_at.is_null(False))
        .order_by(Message.seq.desc())
        .limit(1)
    )
)


class Inbound:
    """The worker's side of `Events`."""

    def __init__(self) -> None:
        self._served: set[str] = set()
        self._lock = threading.Lock()

    def serve(self, family: table.Family) -> None:
        """Let that family's edge start listening, the first time that it is needed."""
        with self._lock:
            if family.name not in self._served:
                self._served.add(family.name)
                try:
                    table.edge_of(family).serve(self)
                except Exception:
                    _log.exception("%s cannot listen to its harness", family.name)

    def report(self, message_id: str, report: Report) -> None:
        if (message := messages.get(message_id)) and message.written_at:
            claim.settle(message, [report])

    def reply(self, provider: str, session_id: str, to: str, text: str) -> None:
        host = identity.of_session(table.family_of(provider), session_id)
        # The harness's own tool cannot say what it answers, so take the latest from that sender.
        latest = _latest_written.first(host.agent_id, to)
        reply_to = latest.message_id if latest and latest.proof != Proof.REPLY else None
        try:
            send.accept(send.Request(to, text, host=host, reply_to=reply_to))
        except AxiOwlError as error:
            # That tool has reported success already, so the session must be told otherwise.
            if not (error.receipt and (rejected := messages.get(str(error.receipt["message_id"])))):
                raise
            with transaction():
                notices.tell_sender(rejected, "failed", f"was not delivered ({error.cause}).")
