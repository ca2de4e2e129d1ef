"""The presence of a running session that cannot be woken, and takes mail through a hook."""

from pathlib import Path

from axiowl.model import Condition, Waiting
from axiowl.providers.edge import Presence
from axiowl.system.process_facts import started_at

# An application keeps every chat that it ever had within reach; only these are listed as open.
RECENT_SECONDS = 24 * 3600


def pulling(condition: Condition, hooks_file: Path, provider: str) -> Presence:
    try:
        installed = b"axiowl.hooks" in hooks_file.read_bytes()
    except OSError:
        installed = False
    if not installed:
        detail = f"AxiOwl's hook is not in {hooks_file}; run `axiowl install {provider}`"
        return Presence(Condition.INACTIVE, detail)
    if condition is Condition.BUSY:
        return Presence(condition, "it takes mail before this turn is over", Waiting.NEXT_TURN)
    return Presence(
        condition, "it cannot be woken, and takes mail at its next turn", Waiting.NEXT_TURN
    )


def seated(presence: Presence, pid: int, created_at: float | None) -> Presence:
    """`presence`, in a process that shows one conversation at a time."""
    if not (started := started_at(pid)):
        return presence
    fresh = created_at if created_at and created_at >= started else None
    return presence._replace(pid=pid, seat=f"{pid}:{started:.0f}", fresh_since=fresh)
