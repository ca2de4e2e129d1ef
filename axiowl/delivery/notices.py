"""Telling a sender what went wrong. Notices that come close together travel as one."""

import time
import uuid

from peewee import fn

from axiowl import settings
from axiowl.delivery import holds, visible
from axiowl.model import MAILBOX, OPERATOR, Phase, Policy, Stage
from axiowl.registry import agents
from axiowl.store import evidence, messages, sql
from axiowl.store.database import after_commit
from axiowl.store.models import Agent, Message, Notice, Text
from axiowl.system import worker

SENDER_NAME = "axiowl"
_QUIET = 1.0  # a notice leaves once none has joined it for this long,
LONGEST_GATHERING = 10.0  # or once it is this old
_LINES = 20
_LAST_WORDS = 1500

_told = sql.Prepared(
    lambda seq, cause, told: Notice.select(Notice.id).where(
        Notice.about_seq == seq, Notice.cause == cause, Notice.told_id == told
    )
)
_gathering = sql.Prepared(
    lambda told, hold: (
        Message.select()
        .where(Message.phase == Phase.QUEUED, Message.recipient_id == told)
        .where(Message.hold >> hold, Message.notice == 1)
        .order_by(Message.seq.desc())
        .limit(1)
    )
)
_lines = sql.Prepared(
    lambda carrier: (
        Notice.select(Notice.line)
        .where(Notice.carrier_seq == carrier)
        .order_by(Notice.id)
        .limit(_LINES)
    )
)
_count = sql.Prepared(
    lambda carrier: Notice.select(fn.COUNT(Notice.id)).where(Notice.carrier_seq == carrier)
)


def tell_sender(message: Message, cause: str, what: str, last_words: str = "") -> None:
    """Tell the sender, once for each `cause`, that its message `what`."""
    if message.notice:
        return
    if message.origin_node:
        # Its own node does the telling. The turn's words stay on this machine.
        evidence.event(evidence.NOTICE_FOR_NODE, message, cause=cause, what=what)
        return
    sender = agents.get(message.sender_id)
    if sender is None or not sender.is_mailbox:  # a claim must not send notices to a session
        sender = agents.get(message.actor_id)
    if last_words:
        what += f" The turn's last words, which are not a reply: {last_words[-_LAST_WORDS:]!r}"
    is_here = sender and sender.enabled and sender.sendable and not sender.is_remote
    if sender and is_here and sender.policy != Policy.REFUSE:
        _tell(sender, message, cause, what)
    else:
        tell_operator(message, cause, what)


def tell_operator(message: Message, cause: str, what: str) -> None:
    if operator := agents.get(OPERATOR):
        _tell(operator, message, cause, what)


def pass_to_operator(notice: Message) -> None:
    """Its agent never took this notice, and somebody must know what it says."""
    text = messages.text_of(notice)
    sql.update(
        text, body=f"This was for {notice.recipient_name!r}, which never took it.\n{text.body}"
    )
    evidence.stage(notice, Stage.REBOUND, f"from {notice.recipient_name} to the operator")
    sql.update(
        notice,
        **dict.fromkeys(("recipient_id", "recipient_name", "session_id"), OPERATOR),
        provider=MAILBOX,
        hold=None,
        waiting=None,
        expires_at=time.time() + settings.current().max_ttl,
    )


def _tell(told: Agent, about: Message, cause: str, what: str) -> None:
    if _told.first(about.seq, cause, told.agent_id):
        return
    carrier = _carrier(told)
    whose = "" if told.agent_id == about.sender_id else f" from {about.sender_name!r}"
    line = f"- {about.message_id}{whose} to {about.recipient_name!r} {what}"
    sql.insert(
        sql.draft(
            Notice,
            about_seq=about.seq,
            cause=cause,
            told_id=told.agent_id,
            carrier_seq=carrier.seq,
            line=line,
        )
    )
    lines = [line for (line,) in _lines.tuples(carrier.seq)]
    if rest := _count.scalar(carrier.seq) - len(lines):
        lines.append(f"- and {rest} more: see `axiowl list messages --agent {told.agent_id}`.")
    sql.update(messages.text_of(carrier), body="\n".join(lines))
    leaves = min(time.time() + _QUIET, carrier.created_at + LONGEST_GATHERING)
    sql.update(carrier, not_before=leaves)
    after_commit(worker.ring)


def _carrier(told: Agent) -> Message:
    """The notice that still waits for this agent, or a new one. The watcher sends it on."""
    message_id, now = str(uuid.uuid4()), time.time()
    carrier = sql.draft(
        Message,
        message_id=message_id,
        notice=True,
        sender_name=SENDER_NAME,
        vouched=True,
        address=told.agent_id,
        recipient_id=told.agent_id,
        recipient_name=told.label,
        provider=told.provider,
        session_id=told.session_id,
        thread=message_id,
        created_at=now,
        expires_at=now + settings.current().default_ttl,
    )
    carrier.hold = holds.own_hold(carrier, told)
    waiting = _gathering.first(told.agent_id, carrier.hold)
    if waiting and waiting.address == told.agent_id:
        sql.update(waiting, expires_at=carrier.expires_at)
        return waiting
    sql.insert(carrier)
    head = visible.NOTICE_HEAD.format(message_id=message_id)
    sql.insert(sql.draft(Text, seq=carrier.seq, head=head, body=""))
    evidence.stage(carrier, Stage.ACCEPTED, "a notice from AxiOwl")
    return carrier
