"""Readdressing unwritten mail when a name has moved to another conversation."""

from axiowl.delivery import line
from axiowl.model import Stage
from axiowl.registry import agents
from axiowl.store import evidence, sql
from axiowl.store.database import transaction
from axiowl.store.models import Agent, Message

_just_cleared = sql.Prepared(lambda: Agent.select().where(Agent.displaced_at > 0))


def forward_new_mail() -> None:
    """Mail sent to a name after /clear is new mail, even if we heard of the /clear late.

    This runs before any write, so that nothing sent later can overtake it.
    """
    if not _just_cleared.first():
        return
    with transaction():
        for former in _just_cleared.all():
            cleared_at = former.displaced_at or 0
            new = [m for m in line.queued(former) if m.by_name and m.created_at >= cleared_at]
            if successor := agents.get(former.successor_id):
                move(new, former, successor)
            sql.update(former, displaced_at=None)


def move(mail: list[Message], former: Agent, successor: Agent) -> None:
    """Runs in the caller's transaction."""
    to = {"recipient_id": successor.agent_id, "session_id": successor.session_id}
    for message in mail:
        sql.update(message, **to, waiting=None)
        detail = f"from {former.session_id} to {successor.session_id}"
        evidence.stage(message, Stage.REBOUND, detail)
    line.review(former)
    line.review(successor)
