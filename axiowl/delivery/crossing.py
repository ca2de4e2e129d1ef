"""Our mail on its way to another node. Once that node may hold it, only it can call it failed.

Whatever changes a message runs in the caller's transaction.
"""

import json
import time

from axiowl.delivery import endings, holds, line, notices
from axiowl.model import Phase, Proof, Stage, State, Waiting
from axiowl.registry import agents, nodes
from axiowl.store import evidence, sql
from axiowl.store.database import transaction
from axiowl.store.models import Evidence, Lookup, Message, Node

_QUOTED = 300
_NOTICES: dict[str, str] = {
    "failed": "was not delivered",
    Stage.UNANSWERED: "has no answer",
    Stage.MISDELIVERED: "went astray",
    **dict.fromkeys(("unknown", Stage.EXPIRED, Stage.ABANDONED), "may or may not have arrived"),
    **dict.fromkeys((*holds.NEED_THE_OWNER, Waiting.PROVIDER_HOLD), "is held until its owner acts"),
}

_bound_for = sql.Prepared(
    lambda node, phase, count: (
        Message.select()
        .where(Message.node_id == node, Message.phase == phase, Message.hold.is_null())
        .order_by(Message.seq)
        .limit(count)
    )
)
_awaiting_answer = sql.Prepared(
    lambda node, now: (
        Message.select(Message.seq)
        .where(Message.expect_reply == 1, Message.node_id == node)
        .where(Message.expires_at > now, Message.unanswered.is_null())
        .where(Message.proof != Proof.REPLY, Message.state != State.FAILED)
        .limit(1)
    )
)
_news_for = sql.Prepared(
    lambda node, after, count: (
        Evidence.select()
        .where(Evidence.owed_to == node, Evidence.id > after)
        .order_by(Evidence.id)
        .limit(count)
    )
)
_questions_for = sql.Prepared(
    lambda node, since: Lookup.select().where(
        Lookup.node_id == node, Lookup.answer.is_null(), Lookup.asked_at > since
    )
)


def bound_for(node_id: str, phase: Phase, count: int = -1) -> list[Message]:
    return _bound_for.all(node_id, phase, count)


def news_for(node_id: str, after: int, count: int) -> list[Evidence]:
    return _news_for.all(node_id, after, count)


def questions_for(node_id: str) -> list[Lookup]:
    return _questions_for.all(node_id, time.time() - 60)  # an older one's asker has gone


def is_outstanding(node: Node) -> bool:
    """Whether a link to the node has anything to carry, either way."""
    phases = (Phase.QUEUED, Phase.TRANSIT, Phase.RELAYED)
    return bool(
        any(bound_for(node.node_id, phase, 1) for phase in phases)
        or questions_for(node.node_id)
        or news_for(node.node_id, node.reported_through, 1)
        or _awaiting_answer.scalar(node.node_id, time.time())
    )


def depart(message: Message) -> None:
    """Note, before it happens, that the node may come to hold this message."""
    sql.update(message, phase=Phase.TRANSIT, waiting=None, method="relay", written_at=time.time())
    evidence.stage(message, Stage.NODE_HANDOFF_STARTED, f"to {message.node_id}")
    if recipient := agents.get(message.recipient_id):
        sql.update(recipient, stall=None, stall_detail=None)


def arrived(message: Message) -> None:
    if message.phase == Phase.TRANSIT:
        sql.update(message, phase=Phase.RELAYED)
        evidence.stage(message, Stage.NODE_ACCEPTED, f"{message.node_id} has stored it")


def refused(message: Message, reason: str) -> None:
    if message.state != State.FAILED:
        endings.fail(message, Stage.REFUSED, _in_its_words(message, reason))


def _in_its_words(message: Message, said: str) -> str:
    """A node's words may reach a session in a notice, so they are short and plainly quoted."""
    return f"{message.node_id} says {said[:_QUOTED]!r}"


def pass_on_notice(message: Message, cause: str, said: str) -> None:
    if what := _NOTICES.get(cause):
        notices.tell_sender(message, cause, f"{what}: {_in_its_words(message, said)}.")


def forget_handovers(node: Node) -> None:
    """The node has lost its store, so handing mail over again could deliver it twice."""
    reason = f"{node.node_id} has a new store, and what became of it there is not known"
    for phase in (Phase.TRANSIT, Phase.RELAYED):
        for message in bound_for(node.node_id, phase):
            sql.update(message, phase=Phase.DONE, waiting=None)
            if message.proof == Proof.NONE:
                sql.update(message, state=State.UNKNOWN, reason=reason)
                evidence.stage(message, Stage.WRITE_CUT_OFF, reason, ok=False)
                notices.tell_sender(message, "unknown", f"may or may not have arrived: {reason}.")


def unreachable(node_id: str, why: str) -> None:
    """Record that the node could not be dialled, wherever somebody will look for that."""
    with transaction():
        if (node := nodes.get(node_id)) is None:
            return
        sql.update(node, last_error=why)
        for question in questions_for(node_id):
            sql.update(question, answer=json.dumps({"error": why}))
        waiting = Message.select(Message.recipient_id).distinct()
        waiting = waiting.where(Message.node_id == node_id, Message.phase == Phase.QUEUED)
        for recipient in agents.each(to for (to,) in sql.tuples(waiting)):
            line.stall(recipient, Waiting.NODE_UNREACHABLE, why)
