"""What stops a send after both ends are known."""

import shlex

from axiowl import settings
from axiowl.delivery import holds, line
from axiowl.errors import AxiOwlError
from axiowl.model import Policy, State
from axiowl.registry import nodes
from axiowl.store import sql
from axiowl.store.models import Agent, Message

_latest_from = sql.Prepared(
    lambda actor, count: (
        Message.select(
            Message.message_id,
            Message.created_at,
            Message.digest,
            Message.recipient_id,
            Message.reply_to,
        )
        .where(
            Message.actor_id == actor, Message.digest.is_null(False), Message.state != State.FAILED
        )
        .order_by(Message.seq.desc())
        .limit(count)
    )
)


def check_route(message: Message, recipient: Agent) -> None:
    name, handle = recipient.label, shlex.quote(recipient.agent_id)
    if not recipient.enabled:
        raise AxiOwlError(
            f"{name!r} is disabled", f"Enable it with `axiowl registry enable {handle}`."
        )
    if not recipient.sendable:
        raise AxiOwlError(
            f"{name!r} is known but has no working route ({recipient.last_error})",
            "Run `axiowl doctor`.",
        )
    if recipient.policy == Policy.REFUSE:
        raise AxiOwlError(
            f"refused: {name!r} takes no mail",
            f"Its owner can run `axiowl policy {handle} accept`.",
        )
    if not holds.takes_from_afar(recipient, message):
        raise AxiOwlError(
            f"refused: the external policy of {name!r} is `{recipient.external}`, which this "
            "sender or link does not meet",
            f"On its machine, `axiowl external {handle} all` lets it through.",
        )
    if recipient.is_remote:
        nodes.check_enabled(nodes.find(recipient.node_id))
    if line.length(recipient) >= (limit := settings.current().max_waiting):
        raise AxiOwlError(
            f"{limit} messages wait for {name!r} already (max_waiting)",
            f"Let them go, or run `axiowl resolve --agent {handle} abandon`.",
        )


def check_pace(message: Message, actor: Agent) -> None:
    """Refuse a model session's repeats and floods."""
    limits, now = settings.current(), message.created_at
    recent = _latest_from.tuples(actor.agent_id, limits.sends_per_minute)
    same = (message.digest, message.recipient_id, message.reply_to)
    for message_id, at, *sent in recent:
        if not 0 <= now - at < limits.repeat_window:
            break
        if tuple(sent) == same:
            raise AxiOwlError(
                f"refused as a repeat of {message_id}, sent {now - at:.0f} s ago (repeat_window)",
                "That one stands; check it instead of sending again.",
            )
    if len(recent) == limits.sends_per_minute and 0 <= now - recent[-1][1] < 60:
        raise AxiOwlError(
            f"refused: more than {limits.sends_per_minute} sends a minute (sends_per_minute)",
            f"Send again in {60 - (now - recent[-1][1]):.0f} s.",
        )
