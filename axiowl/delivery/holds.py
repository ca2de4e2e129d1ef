"""Why one message may not go yet, whatever its recipient is doing."""

from axiowl import settings
from axiowl.model import OPERATOR, External, Policy, Waiting
from axiowl.providers import table
from axiowl.registry import agents
from axiowl.store import messages
from axiowl.store.models import Agent, Message

NEED_THE_OWNER = (
    Waiting.POLICY_HOLD,
    Waiting.PERMISSION_MODE,
    Waiting.EXTERNAL_POLICY,
    Waiting.LOOP_GUARD,
    Waiting.BINDING_CONFLICT,
)


def own_hold(message: Message, recipient: Agent) -> Waiting | None:
    if not recipient.enabled:
        return Waiting.POLICY_HOLD
    if message.released:
        return None
    if recipient.policy == Policy.HOLD:
        return Waiting.POLICY_HOLD
    if message.notice:
        return None
    if not takes_from_afar(recipient, message):
        return Waiting.EXTERNAL_POLICY
    if message.hop and message.hop > _hop_limit(message, recipient):
        return Waiting.LOOP_GUARD
    if _would_run_unapproved(message, recipient):
        return Waiting.PERMISSION_MODE
    return None


def takes_from_afar(recipient: Agent, message: Message) -> bool:
    if message.origin_node is None or recipient.external == External.ALL:
        return True
    return recipient.external == External.VERIFIED and bool(message.verified)


def _hop_limit(message: Message, recipient: Agent) -> int:
    actor = agents.get(message.actor_id)
    chosen = [end.max_hops for end in (recipient, actor) if end and end.max_hops]
    return min(chosen) if chosen else settings.current().max_hops


def _would_run_unapproved(message: Message, recipient: Agent) -> bool:
    return bool(
        recipient.bypassed
        and recipient.policy != Policy.ACCEPT
        and message.actor_id != OPERATOR
        and not _answers_its_own(message, recipient)
        and not table.family_of(recipient.provider).gates_bypass
        and not settings.current().accept_bypassed
    )


def _answers_its_own(message: Message, recipient: Agent) -> bool:
    """Not merely a message that another agent sent in its name."""
    original = messages.get(message.reply_to) if message.solicited and message.reply_to else None
    return original is not None and original.actor_id == recipient.agent_id
