"""Which terminal opened a thread, so that a name can follow `/clear` and `/new`.

Nothing in the protocol says so. Codex's diagnostic log does, some ten seconds late.
Without those rows a thread has no seat, and its name stays with it.
"""

import json
import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from axiowl.providers.codex import owners
from axiowl.providers.codex.home import database
from axiowl.providers.edge import Home
from axiowl.providers.plumbing import foreign_db, hook_notes

_LOG_LAG = 30.0  # generous; after this the log has no more to say about an opening
_LINGERING = 60.0  # how long Codex keeps a thread loaded after its terminal has left it
_NOTES = "codex-seats"

_OPENING = re.compile(
    r'app_server\.request\{[^}]*? rpc\.method="thread/(?P<how>start|resume|fork)" '
    r'rpc\.transport="(?P<transport>[\w-]+)" '
    # Requests with other names are for threads that a model starts in the background.
    r"rpc\.request_id=(?:startup\S+|(?P<request>\d+)) "
    r'app_server\.connection_id=(?P<connection>\d+) [^}]*?client_name="codex-tui"'
)
_ROWS_OF_THREAD = """
    SELECT process_uuid, substr(feedback_log_body, 1, 600) FROM logs
    WHERE thread_id = ? AND ts BETWEEN ? AND ? AND feedback_log_body LIKE 'app_server.request%'
    ORDER BY ts DESC, ts_nanos DESC
"""
_ROW_OF_PROCESS = """
    SELECT 1 FROM logs
    WHERE thread_id IS NULL AND process_uuid = ? AND ts BETWEEN ? AND ? AND feedback_log_body = ?
"""


class Seat(NamedTuple):
    name: str  # a server process and one of its connections, which is one terminal
    is_first: bool  # the terminal started up with this thread
    is_new: bool  # the terminal began this thread, rather than picked it up
    replaces: bool  # and let go of its previous thread in the same step


def seat_of(home: Home, thread_id: str, loaded_at: float) -> Seat | None:
    """Noted once it is certain, because a long thread pushes its first rows out of the log."""
    with suppress(OSError, ValueError, TypeError):
        noted_for, fields = json.loads((hook_notes.folder(_NOTES) / thread_id).read_bytes())
        if noted_for == loaded_at:
            return Seat(*fields) if fields else None
    log = database(home, "logs")
    try:
        seat = _read(log, thread_id, loaded_at) if log else None
    except sqlite3.Error:
        return None
    if time.time() - loaded_at > _LOG_LAG or (seat and (seat.is_first or seat.replaces)):
        with suppress(OSError):
            hook_notes.leave(_NOTES, thread_id, json.dumps([loaded_at, seat]))
    return seat


def _read(log: Path, thread_id: str, loaded_at: float) -> Seat | None:
    window = (int(loaded_at) - 1, loaded_at + _LOG_LAG)
    with foreign_db.read_only(log) as db:
        for process, body in db.execute(_ROWS_OF_THREAD, (thread_id, *window)).fetchall():
            if not (opening := _OPENING.match(body)):
                continue
            is_first, is_new = opening["request"] is None, opening["how"] == "start"
            # On the daemon a terminal can also keep several threads going side by side.
            replaces = not is_first and (
                opening["transport"] == "in-process"
                or any(
                    db.execute(_ROW_OF_PROCESS, (process, *window, row)).fetchone()
                    for row in _rows_of_leaving(opening)
                )
            )
            return Seat(f"{process}/{opening['connection']}", is_first, is_new, replaces)
    return None


def _rows_of_leaving(opening: re.Match[str]) -> Iterator[str]:
    """A terminal leaves the old thread next after a start, or once a resumed one is read."""
    for step in range(1, 2 if opening["how"] == "start" else 6):
        yield (
            "app-server request: thread/unsubscribe "
            f"connection_id=ConnectionId({opening['connection']}) "
            f"request_id=Integer({int(opening['request']) + step})"
        )


def was_left(home: Home, seat: Seat, loaded_at: float) -> bool:
    """Whether the terminal has just moved on from the thread that it loaded at that time."""
    newer = owners.loaded(home, since=loaded_at)
    recent = time.time() - _LINGERING
    if max(newer.values(), default=0) < recent:
        return False
    for thread_id in sorted(newer, key=newer.__getitem__):
        other = seat_of(home, thread_id, newer[thread_id])
        if other and other.name == seat.name:
            return other.replaces and newer[thread_id] > recent
    return False
