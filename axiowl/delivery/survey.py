"""Looking at a recipient to learn whether its mail can go. A look writes nothing to it."""

import time

from peewee import fn

from axiowl import settings
from axiowl.delivery import forwarding, line
from axiowl.model import REACHABLE, RUNNING, Condition, Phase, Waiting, WhenClosed
from axiowl.providers import table
from axiowl.providers.edge import Presence
from axiowl.registry import agents, discovery, homes, merging
from axiowl.store import sql
from axiowl.store.database import transaction
from axiowl.store.models import Agent, Message

_LONGEST_UNATTENDED_TURN = 3600.0  # after this, a turn whose end was never seen frees its place

_unattended = sql.Prepared(
    lambda since: Message.select(fn.COUNT(Message.seq)).where(
        Message.phase.in_([Phase.WRITING, Phase.WATCHING]),
        Message.resumed == 1,
        Message.written_at > since,
    )
)


def look(recipient: Agent) -> tuple[Agent, Presence]:
    """Ask the edge, and bring the agent's row and its name's binding up to date."""
    edge, target = homes.reach(recipient)
    try:
        presence = edge.look(target)
    except Exception as error:  # an edge's surprise is a reason to wait, not to lose mail
        presence = Presence(Condition.INACTIVE, f"cannot tell its state: {error}")
    if presence.condition not in RUNNING and recipient.named and recipient.seat:
        discovery.refresh_open([table.family_of(recipient.provider)])
        recipient = agents.reread(recipient)
    recipient = merging.note_presence(recipient, presence) or recipient
    forwarding.forward_new_mail()
    return recipient, presence


def is_clear(recipient: Agent, presence: Presence) -> bool:
    """Whether a write may be attempted. If not, the line is told why it waits."""
    obstacle = _obstacle(recipient, presence)
    if obstacle:
        stall(recipient, *obstacle)
    return obstacle is None


def stall(recipient: Agent, reason: Waiting, detail: str) -> None:
    if line.is_stall_news(recipient, reason, detail):
        with transaction():
            line.stall(agents.reread(recipient), reason, detail)


def _obstacle(recipient: Agent, presence: Presence) -> tuple[Waiting, str] | None:
    if recipient.displaced_by:
        detail = f"bound to {recipient.session_id}, but {recipient.displaced_by} took its place"
        return Waiting.BINDING_CONFLICT, detail
    if not recipient.sendable:
        return Waiting.SESSION_NOT_READY, f"it has no route: {recipient.last_error}"
    if presence.waiting:
        return presence.waiting, presence.detail
    if presence.condition in REACHABLE:
        return None
    if presence.condition == Condition.INACTIVE:
        return Waiting.SESSION_NOT_READY, presence.detail
    # Where a harness cannot show that a session is closed, only --resume asserts it.
    by_policy = (
        recipient.when_closed == WhenClosed.RESUME and presence.condition == Condition.CLOSED
    )
    wanted = by_policy or line.asks_to_resume(recipient)
    if not (wanted and line.head(recipient, skip_notices=True)):
        return Waiting.SESSION_CLOSED, presence.detail
    if not table.edge_of(table.family_of(recipient.provider)).resumable:
        return Waiting.SESSION_CLOSED, "this harness cannot be resumed without a window"
    return (Waiting.SESSION_CLOSED, full) if (full := no_room_to_resume()) else None


def no_room_to_resume() -> str | None:
    limit = settings.current().max_unattended_turns
    if _unattended.scalar(time.time() - _LONGEST_UNATTENDED_TURN) >= limit:
        return f"{limit} unattended turns are running (max_unattended_turns)"
    return None
