"""What a running Claude Code process is doing, and whether its inbox can take mail."""

import sys
from functools import lru_cache
from pathlib import Path

from axiowl.model import Condition
from axiowl.providers.claude import transcripts
from axiowl.providers.claude.records import Record
from axiowl.providers.edge import Presence
from axiowl.system import sockets

_CONDITIONS = {"idle": Condition.IDLE, "busy": Condition.BUSY, "waiting": Condition.BLOCKED}
_PROTOCOL = 1
_SAME_MOMENT = 0.25  # seconds between a process noting a new conversation and writing its first row


def presence_of(root: Path, record: Record) -> Presence:
    if trouble := _trouble(record):
        condition, detail = Condition.INACTIVE, trouble
    else:
        condition, detail = _CONDITIONS.get(record.status, Condition.OPEN), record.waiting_for
    fresh = _is_fresh(root, record.session_id, record.workspace, record.since)
    return Presence(
        condition,
        detail,
        pid=record.pid,
        seat=record.seat if record.status else None,  # at start-up it may yet pick another
        fresh_since=record.since if fresh else None,
        handle=record,
    )


def _trouble(record: Record) -> str:
    if sys.platform == "win32":
        return "on Windows its inbox admits only those who hold the session's own key"
    if not record.inbox:
        return "it has no inbox, which came with Claude Code 2.1.224: update it and restart it"
    if record.protocol != _PROTOCOL:
        return "its inbox speaks a protocol that AxiOwl does not know: update AxiOwl"
    if not record.status:
        return "it is starting, or waits at a start-up question"
    try:
        sockets.connect(record.inbox, timeout=1).close()
    except (OSError, ValueError):
        return f"its inbox {record.inbox} is missing or does not answer: restart the session"
    return ""


@lru_cache(maxsize=256)
def _is_fresh(root: Path, session_id: str, workspace: str, since: float) -> bool:
    """Whether the conversation began when the process took it up, as after `/clear`."""
    try:
        path = transcripts.locate(root, session_id, workspace)
        began = transcripts.began_at(path) if path else 0
    except OSError:
        return False
    return began == 0 or began > since - _SAME_MOMENT
