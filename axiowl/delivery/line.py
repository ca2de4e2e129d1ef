"""A recipient's line of unwritten mail: what is free to go, and why the rest waits.

Whatever changes a line runs in the caller's transaction.
"""

import time
from collections.abc import Iterable

from peewee import ModelSelect, fn

from axiowl.delivery import advice, holds, notices
from axiowl.model import OPERATOR, Phase, Proof, Stage, Waiting, proves
from axiowl.registry import agents
from axiowl.store import evidence, queue, sql
from axiowl.store.database import after_commit
from axiowl.store.models import Agent, Message
from axiowl.system import links, worker


def _in_phase(phase: Phase, recipient_id: object) -> "ModelSelect[Message]":
    return Message.select().where(Message.phase == phase, Message.recipient_id == recipient_id)


_queued = sql.Prepared(lambda to: _in_phase(Phase.QUEUED, to).order_by(Message.seq + 0))
_free = sql.Prepared(
    lambda to, count: (
        _in_phase(Phase.QUEUED, to).where(Message.hold.is_null()).order_by(Message.seq).limit(count)
    )
)
_length = sql.Prepared(lambda to: _in_phase(Phase.QUEUED, to).select(fn.COUNT(Message.seq)))
_writing = sql.Prepared(lambda to: _in_phase(Phase.WRITING, to).limit(1))
_last_watched = sql.Prepared(
    lambda to: _in_phase(Phase.WATCHING, to).order_by(Message.written_at.desc()).limit(1)
)
_uncertain = sql.Prepared(lambda to: _in_phase(Phase.UNCERTAIN, to).limit(1))
_held_from = sql.Prepared(
    lambda to, actor: (
        _in_phase(Phase.QUEUED, to)
        .where(Message.hold > "", Message.actor_id.concat("") == actor)
        .limit(1)
    )
)
_earlier_from = sql.Prepared(
    lambda to, actor, seq: (
        _in_phase(Phase.QUEUED, to)
        .where(Message.actor_id.concat("") == actor, Message.seq + 0 < seq)
        .limit(1)
    )
)
_resuming = sql.Prepared(
    lambda to: (
        _in_phase(Phase.QUEUED, to).where(Message.hold.is_null(), Message.resume == 1).limit(1)
    )
)
_untold = sql.Prepared(
    lambda to, reason: _in_phase(Phase.QUEUED, to).where(
        Message.hold.is_null(), fn.IFNULL(Message.waiting, "") != reason
    )
)


def queued(recipient: Agent) -> list[Message]:
    return _queued.all(recipient.agent_id)


def length(recipient: Agent) -> int:
    return int(_length.scalar(recipient.agent_id))


def is_writing(recipient: Agent) -> bool:
    return _writing.first(recipient.agent_id) is not None


def last_written_unread(recipient: Agent) -> Message | None:
    last = _last_watched.first(recipient.agent_id)
    return last if last and not proves(last.proof, Proof.TRANSCRIPT) else None


def is_behind_its_sender(message: Message) -> bool:
    return _earlier_from.first(message.recipient_id, message.actor_id, message.seq) is not None


def asks_to_resume(recipient: Agent) -> bool:
    return _resuming.first(recipient.agent_id) is not None


def free(recipient: Agent, count: int, *, skip_notices: bool = False) -> list[Message]:
    """Up to `count` messages that may go now, oldest first."""
    now, ready = time.time(), []
    for message in _free.all(recipient.agent_id, count + 1):  # at most one is a notice
        # A moment further off than any pause means that the clock was set back.
        pausing = now < message.not_before <= now + notices.LONGEST_GATHERING
        if message.notice and (pausing or skip_notices):
            continue
        if pausing:
            break
        ready.append(message)
    return ready[:count]


def head(recipient: Agent, *, skip_notices: bool = False) -> Message | None:
    return next(iter(free(recipient, 1, skip_notices=skip_notices)), None)


def advance(recipient: Agent) -> None:
    """Give the head of the line its task, unless a write is in flight."""
    if head(recipient) is None:
        return
    if recipient.is_remote:  # a link carries it, and the worker keeps links up
        after_commit(links.ring, recipient.node_id)
        after_commit(worker.ring)
    elif not is_writing(recipient):
        queue.enqueue_delivery(recipient.agent_id)


def join(message: Message, recipient: Agent) -> None:
    """Put a newly stored message at the end of the line."""
    hold = _hold(
        message,
        recipient,
        uncertain=_uncertain.first(recipient.agent_id) is not None,
        behind=_held_from.first(recipient.agent_id, message.actor_id) is not None,
    )
    _set_hold(message, recipient, hold)
    advance(recipient)


def review(recipient: Agent) -> None:
    """Work out every hold afresh, after anything that may have set or cleared one."""
    uncertain = _uncertain.first(recipient.agent_id) is not None
    held_senders: set[str | None] = set()
    for message in queued(recipient):
        behind = message.actor_id in held_senders
        if hold := _hold(message, recipient, uncertain=uncertain, behind=behind):
            held_senders.add(message.actor_id)
        _set_hold(message, recipient, hold)
    advance(recipient)


def review_lines_of(mail: Iterable[Message]) -> None:
    for recipient in agents.each(message.recipient_id for message in mail):
        review(recipient)


def stall(recipient: Agent, reason: Waiting, detail: str) -> None:
    """Note why the whole line waits."""
    sql.update(recipient, stall=reason, stall_detail=detail or None)
    for message in _untold.all(recipient.agent_id, reason):
        note_waiting(message, recipient, reason, detail)


def is_stall_news(recipient: Agent, reason: Waiting, detail: str) -> bool:
    changed = sql.changes_to(recipient, stall=reason, stall_detail=detail or None)
    return bool(changed) or _untold.first(recipient.agent_id, reason) is not None


def _hold(message: Message, recipient: Agent, *, uncertain: bool, behind: bool) -> Waiting | None:
    if hold := holds.own_hold(message, recipient):
        return hold
    if message.notice:
        return None
    if uncertain:
        return Waiting.BEHIND_UNCERTAIN_HANDOFF
    return Waiting.BEHIND_EARLIER_MESSAGE if behind else None


def _set_hold(message: Message, recipient: Agent, hold: Waiting | None) -> None:
    sql.update(message, hold=hold)
    if hold:
        note_waiting(message, recipient, hold)


def note_waiting(message: Message, recipient: Agent, reason: Waiting, detail: str = "") -> None:
    """Put a new reason on the message's timeline, and tell whoever must know."""
    if message.waiting == reason:
        return
    sql.update(message, waiting=reason, waiting_since=time.time())
    why = f"{reason}: {detail or advice.meaning(reason)}"
    evidence.stage(message, Stage.WAITING, why, waiting=reason)
    if reason in holds.NEED_THE_OWNER:
        what = f"is held until the owner acts ({why})."
        step = advice.step_while_waiting(message, reason, recipient.label)
        is_operators = message.actor_id == OPERATOR and not message.notice
        if reason == Waiting.LOOP_GUARD or is_operators:
            notices.tell_operator(message, reason, f"{what} {step}")
        notices.tell_sender(message, reason, what)
