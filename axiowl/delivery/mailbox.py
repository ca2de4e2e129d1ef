"""The mailbox provider. Its write is a change to our own store, so it is never uncertain."""

from axiowl.delivery import claim, line, proof
from axiowl.model import Phase
from axiowl.registry import agents
from axiowl.store import sql
from axiowl.store.database import transaction
from axiowl.store.models import Agent, Message

_BATCH = 200

_unread = sql.Prepared(
    lambda to: (
        Message.select()
        .where(Message.unread == 1, Message.recipient_id == to)
        .order_by(Message.seq)
    )
)
_read = sql.Prepared(
    lambda to: (
        Message.select()
        .where(Message.recipient_id == to, Message.unread == 0, Message.written_at.is_null(False))
        .order_by(Message.seq)
    )
)


def deliver(box: Agent) -> bool:
    """Put the next stretch of free mail in the box, and say whether there was any."""
    if line.head(box) is None:
        return False
    with transaction():
        box = agents.reread(box)
        mail = line.free(box, _BATCH)
        for message in mail:
            if not put(message, box):
                break  # the line has changed under the rest
        line.advance(box)
    return bool(mail)


def put(message: Message, box: Agent) -> bool:
    """Claim and write in the caller's transaction."""
    if not claim.take(message, box, "mailbox"):
        return False
    proof.accepted(message, "it is in the mailbox")
    sql.update(message, phase=Phase.DONE, unread=True)
    claim.record_result(message)
    return True


def mark_read(message: Message) -> None:
    if message.unread:
        sql.update(message, unread=False)
        proof.in_transcript(message, "it was read")


def unread(box: Agent) -> list[Message]:
    """What is unread, including mail that the worker has not got to yet."""
    while deliver(box):
        pass
    return _unread.all(box.agent_id)


def read(box: Agent) -> list[Message]:
    """Take the unread mail. Of two readers at once, only one gets each message."""
    if not unread(box):
        return []
    with transaction():
        mail = _unread.all(box.agent_id)
        for message in mail:
            mark_read(message)
    return mail


def already_read(box: Agent) -> list[Message]:
    return _read.all(box.agent_id)
