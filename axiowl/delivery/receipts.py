"""A message as every front door shows it."""

from axiowl import paths
from axiowl.delivery import advice
from axiowl.model import (
    FETCH,
    Condition,
    Json,
    Phase,
    Proof,
    Stage,
    State,
    Waiting,
    WhenClosed,
    proves,
)
from axiowl.registry import agents, nodes
from axiowl.store import evidence, messages, mirror, sql
from axiowl.store.models import Agent, Message
from axiowl.system import links, worker

_NOT_PROGRESS = (Stage.WAITING, Stage.DEGRADED, Stage.PROVIDER_HELD)

_first_reply = sql.Prepared(
    lambda message_id: (
        Message.select()
        .where(Message.reply_to == message_id, Message.solicited == 1)
        .order_by(Message.seq)
        .limit(1)
    )
)


def waiting_of(message: Message) -> tuple[str | None, str | None]:
    """Why the message is not moving just now, and that reason in words."""
    if message.phase == Phase.QUEUED and message.hold:
        return message.hold, advice.meaning(message.hold)
    if message.phase not in (Phase.QUEUED, Phase.WRITING, Phase.TRANSIT):
        return message.waiting, message.waiting and advice.meaning(message.waiting)
    if node := nodes.get(message.node_id):
        if links.is_up(node.node_id):
            return None, None
        if node.last_error or not (node.host and node.enabled):
            reason = Waiting.NODE_UNREACHABLE
            return reason, node.last_error or advice.meaning(reason)
    if not worker.is_running():
        return Waiting.WORKER_UNAVAILABLE, advice.meaning(Waiting.WORKER_UNAVAILABLE)
    recipient = agents.get(message.recipient_id)
    if recipient is None or message.phase != Phase.QUEUED:
        return None, None
    if recipient.stall:
        return recipient.stall, recipient.stall_detail or advice.meaning(recipient.stall)
    stays_closed = not (message.resume or recipient.when_closed == WhenClosed.RESUME)
    if recipient.condition == Condition.CLOSED and stays_closed and not recipient.is_remote:
        return Waiting.SESSION_CLOSED, "its session was closed when last seen"
    return None, None


def receipt(message: Message) -> Json:
    waiting, in_words = waiting_of(message)
    return {
        "message_id": message.message_id,
        "state": message.state,
        "provider": message.provider,
        "from": message.sender_name,
        "to": message.recipient_name,
        "waiting": waiting,
        "reason": message.reason or in_words,
        "delivery_log": str(paths.log_file(mirror.DELIVERY)),
    }


def may_read(message: Message, reader: Agent | None) -> bool:
    """The owner (None) reads all; an agent, what it sent and what it has been given already."""
    if reader is None or reader.agent_id == message.actor_id:
        return True
    is_given = proves(message.proof, Proof.TRANSCRIPT) or message.method == FETCH
    return reader.agent_id == message.recipient_id and is_given


def row(message: Message, reader: Agent | None = None) -> Json:
    """A line of a list or an inbox. `body` is None if it is not for `reader`."""
    return receipt(message) | {
        "proof": message.proof,
        "from_id": message.sender_id,
        "to_id": message.recipient_id,
        "vouched": bool(message.vouched),
        "claimed_by": None if message.actor_id == message.sender_id else message.actor_id,
        "notice": bool(message.notice),
        "reply_to": message.reply_to,
        "thread": message.thread,
        "expect_reply": bool(message.expect_reply),
        "unanswered": None if message.proof == Proof.REPLY else message.unanswered,
        "unread": bool(message.unread),
        "created_at": evidence.timestamp(message.created_at),
        "body": messages.text_of(message).body if may_read(message, reader) else None,
    }


def first_reply(message: Message) -> Message | None:
    return _first_reply.first(message.message_id)


def status(message: Message, reader: Agent | None = None) -> Json:
    """The timeline, what it proves, and the next step."""
    shown, stages = row(message, reader), evidence.timeline(message)
    text = messages.text_of(message)
    progress = [
        s["stage"] for s in stages if s["result"] == "ok" and s["stage"] not in _NOT_PROGRESS
    ]
    proven, unproven = advice.claims(message)
    reply = first_reply(message)
    return shown | {
        "method": message.method,
        "visible_body": text.visible if text.head and may_read(message, reader) else None,
        "hop": message.hop,
        "expires_at": evidence.timestamp(message.expires_at),
        "reply_id": reply and reply.message_id,
        "stages": stages,
        "last_proven_stage": progress[-1] if progress else None,
        "proves": proven,
        "does_not_prove": unproven,
        "next_step": next_step(message, shown["waiting"]),
    }


def next_step(message: Message, waiting: str | None) -> str:
    short, recipient = message.short_id, agents.get(message.recipient_id)
    if waiting:
        to = recipient.handle if recipient else message.recipient_name
        return advice.step_while_waiting(message, waiting, to)
    if message.state == State.FAILED:
        return "Mend the cause and send it again; that cannot make a second copy."
    if message.phase == Phase.UNCERTAIN:
        return f"Look in the session, then free later mail with `axiowl resolve {short} abandon`."
    if message.state == State.UNKNOWN:
        return "Look in the recipient's session before you send it again. Late proof still counts."
    if message.proof == Proof.REPLY:
        return f"Read the answer with `axiowl wait {short} --for reply`."
    if message.unanswered:
        return f"No answer came: {message.unanswered}. Look in the session, or ask again."
    if message.unread:
        return f"It is unread: `axiowl inbox --as {message.recipient_id}` reads it."
    if message.expect_reply:
        return f"Wait for the answer with `axiowl wait {short} --for reply`."
    if message.phase == Phase.DONE or proves(message.proof, Proof.TURN):
        return "Nothing; it has arrived."
    level = list(Proof)[list(Proof).index(Proof(message.proof)) + 1]
    return f"Nothing; to follow it, `axiowl wait {short} --for {level}`."
