"""The one attempt at the head of a line: look, prepare, claim, write, record."""

import logging

from axiowl.delivery import claim, line, mailbox, survey
from axiowl.errors import AxiOwlError, StoreError
from axiowl.model import RUNNING, Phase, Stage, Waiting
from axiowl.providers.edge import NotNow, Report, Route, Seen
from axiowl.registry import agents, homes
from axiowl.store import evidence, messages, sql
from axiowl.store.database import transaction
from axiowl.store.models import Agent, Message

_log = logging.getLogger(__name__)


def attempt(recipient_id: str) -> None:
    """The body of the delivery task. The caller runs one at a time for each recipient."""
    recipient = agents.get(recipient_id)
    if recipient is None or recipient.is_remote:
        return
    if recipient.is_mailbox:
        mailbox.deliver(recipient)
        return
    recipient, presence = survey.look(recipient)
    resuming = presence.condition not in RUNNING
    if not survey.is_clear(recipient, presence):
        return
    if (message := line.head(recipient, skip_notices=resuming)) is None:
        return
    edge, target = homes.reach(recipient)
    try:
        claim.check_size(message, edge.max_text_bytes)
        with edge.route(target, presence) as route:
            _write_once(message, recipient, route, resuming=resuming)
    except NotNow as reason:
        survey.stall(recipient, reason.waiting, str(reason))
    except StoreError:
        raise
    except AxiOwlError as error:
        claim.fail_unwritten(message, recipient, str(error))
    except Exception as error:  # it came before the claim or after the record: nothing is lost
        _log.exception("the route to %s broke", recipient.agent_id)
        survey.stall(recipient, Waiting.SESSION_NOT_READY, f"its route broke: {error!r}")


def _write_once(message: Message, recipient: Agent, route: Route, *, resuming: bool) -> None:
    with transaction(durable=True):
        recipient = agents.reread(recipient)
        head = line.head(recipient, skip_notices=resuming)
        if head is None or head.seq != message.seq or line.is_writing(recipient):
            line.advance(recipient)  # the line changed while the route was being prepared
            return
        if resuming and (full := survey.no_room_to_resume()):  # others may have claimed meanwhile
            raise NotNow(full, Waiting.SESSION_CLOSED)
        if not claim.take(head, recipient, route.method, route.mark):
            return
        sql.update(head, resumed=resuming)
        letter = claim.letter_of(head)
    try:
        reports = list(route.write(letter))
    except NotNow as reason:
        _return_unwritten(head, str(reason))
        raise
    except Exception as error:
        _log.exception("the write of %s was cut off", head.message_id)
        reports = [Report(Seen.CUT_OFF, f"{type(error).__name__}: {error}")]
    if all(report.seen is Seen.DEGRADED for report in reports):
        reports.append(Report(Seen.UNVERIFIED))
    if route.degraded:
        reports.append(Report(Seen.DEGRADED, route.degraded))
    with transaction():
        head = claim.settle(head, reports, route.mark)
        sql.update(head, claim_owner=None, claim_deadline=None)
        claim.record_result(head)


def _return_unwritten(message: Message, detail: str) -> None:
    with transaction():
        message = messages.reread(message)
        if message.phase == Phase.WRITING:
            sql.update(message, phase=Phase.QUEUED, method=None, written_at=None, resumed=False)
            evidence.stage(message, Stage.WAITING, f"the harness was given nothing: {detail}")
