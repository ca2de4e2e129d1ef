"""Which sessions are open, what each is doing, and whether its inbox can take mail."""

import sys
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from axiowl.model import Condition, Waiting
from axiowl.providers.claude import records, transcripts
from axiowl.providers.claude.home import FAMILY, PROVIDER
from axiowl.providers.claude.records import Record
from axiowl.providers.edge import CLOSED, Presence, Problem, Session
from axiowl.providers.plumbing import holder
from axiowl.system import sockets

_CONDITIONS = {"idle": Condition.IDLE, "busy": Condition.BUSY, "waiting": Condition.BLOCKED}
_PROTOCOL = 1
_SINCE = "2.1.234" if sys.platform == "win32" else "2.1.224"
_SAME_MOMENT = 0.25  # seconds between a process noting a new conversation and writing its first row


def live(root: Path) -> Iterator[Session | Problem]:
    processes_of: dict[str, list[Record]] = {}
    for found in records.running(root):
        if isinstance(found, Problem):
            yield found
        else:
            processes_of.setdefault(found.session_id, []).append(found)
    for session_id, open_in in processes_of.items():
        yield Session(
            PROVIDER,
            session_id,
            title=open_in[0].name or None,
            workspace=open_in[0].workspace or None,
            presence=_of_session(root, session_id, open_in),
        )


def look(root: Path, session_id: str) -> Presence:
    found = list(records.running(root))
    own = [r for r in found if isinstance(r, Record) and r.session_id == session_id]
    presence = _of_session(root, session_id, own)
    # A running process whose record cannot be read may have the session open.
    if presence is CLOSED and (unread := [p for p in found if isinstance(p, Problem)]):
        detail = f"it may be open: {unread[0].where} is {unread[0].cause}"
        return Presence(Condition.UNKNOWN, detail, Waiting.SESSION_NOT_READY)
    return presence


def _of_session(root: Path, session_id: str, open_in: Sequence[Record]) -> Presence:
    if holder.is_held(FAMILY, session_id):
        return holder.RESUMED._replace(pid=open_in[0].pid if open_in else None)
    if not open_in:
        return CLOSED
    if len(open_in) > 1:
        pids = " and ".join(str(record.pid) for record in open_in)
        detail = f"it is open in processes {pids}, each with its own history: close all but one"
        return Presence(Condition.INACTIVE, detail)
    return _of_process(root, open_in[0])


def _of_process(root: Path, record: Record) -> Presence:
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
    if not record.inbox:
        return f"it has no inbox, which came with Claude Code {_SINCE}: update it and restart it"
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
