"""Looking at a recipient to learn whether its mail can go. A look writes nothing to it."""

import time

from peewee import fn

from axiowl import settings
from axiowl.delivery import line
from axiowl.model import REACHABLE, RUNNING, Condition, Phase, Stage, Waiting, WhenClosed
from axiowl.providers import table
from axiowl.providers.edge import Presence
from axiowl.registry import agents, discovery, homes, merging
from axiowl.store import evidence, sql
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
    if merging.presence_changes(recipient, presence):
        with transaction():
            recipient = agents.reread(recipient)
            sql.update(recipient, **merging.presence_changes(recipient, presence))
    if recipient.displaced_at:
        _forward_new_mail(recipient)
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
    limit = settings.current().max_unattended_turns
    if _unattended.scalar(time.time() - _LONGEST_UNATTENDED_TURN) >= limit:
        return (
            Waiting.SESSION_CLOSED,
            f"{limit} unattended turns run (max_unattended_turns)",
        )
    return None


def _forward_new_mail(former: Agent) -> None:
    """Mail sent to the name after /clear is new mail, even if we heard of the /clear late."""

    def is_new(message: Message) -> bool:
        return bool(message.by_name) and message.created_at >= (former.displaced_at or 0)

    with transaction():
        if successor := agents.get(former.successor_id):
            move_mail([m for m in line.queued(former) if is_new(m)], former, successor)
        sql.update(agents.reread(former), displaced_at=None)


def move_mail(mail: list[Message], former: Agent, successor: Agent) -> None:
    """Readdress unwritten mail to another conversation, in the caller's transaction."""
    for message in mail:
        sql.update(
            message, recipient_id=successor.agent_id, session_id=successor.session_id, waiting=None
        )
        evidence.stage(
            message, Stage.REBOUND, f"from {former.session_id} to {successor.session_id}"
        )
    line.review(former)
    line.review(successor)
