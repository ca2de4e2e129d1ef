"""Which terminal opened a thread, so that a name can follow `/clear` and `/new`.

Nothing in the protocol says so. Codex's diagnostic log does, some ten seconds late and for as
long as it keeps those rows. Without them a thread has no seat, and its name stays with it.
"""

import re
import sqlite3
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from axiowl.providers.codex import owners
from axiowl.providers.codex.home import database
from axiowl.providers.edge import Home
from axiowl.providers.plumbing import foreign_db

_LOG_LAG = 30.0  # generous; after this the log has no more to say about an opening
_LINGERING = 90.0  # Codex keeps a thread loaded for a minute after its terminal has left it

_OPENING = re.compile(
    r'app_server\.request\{[^}]*? rpc\.method="thread/(?P<how>start|resume|fork)" '
    r'rpc\.transport="(?P<transport>[\w-]+)" rpc\.request_id=(?P<request>\S+) '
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
    is_new: bool  # the terminal began this thread, rather than picked it up
    replaces: bool  # and let go of its previous thread in the same step


def seat_of(home: Home, thread_id: str, loaded_at: float) -> Seat | None:
    log = database(home, "logs")
    read = _read if time.time() - loaded_at < _LOG_LAG else _remembered
    with suppress(sqlite3.Error):
        return read(log, thread_id, loaded_at) if log else None
    return None


def _read(log: Path, thread_id: str, loaded_at: float) -> Seat | None:
    window = (int(loaded_at) - 1, loaded_at + _LOG_LAG)
    with foreign_db.read_only(log) as db:
        for process, body in db.execute(_ROWS_OF_THREAD, (thread_id, *window)).fetchall():
            if not (opening := _OPENING.match(body)):
                continue
            connection, request = opening["connection"], opening["request"]
            replaces = request.isdecimal()  # the request at a terminal's start-up has a name
            # On the daemon a terminal can also keep several threads going side by side.
            if replaces and opening["transport"] != "in-process":
                leaving = (
                    "app-server request: thread/unsubscribe "
                    f"connection_id=ConnectionId({connection}) "
                    f"request_id=Integer({int(request) + 1})"
                )
                replaces = bool(db.execute(_ROW_OF_PROCESS, (process, *window, leaving)).fetchone())
            return Seat(f"{process}/{connection}", opening["how"] == "start", replaces)
    return None


_remembered = lru_cache(maxsize=256)(_read)


def was_left(home: Home, seat: Seat, loaded_at: float) -> bool:
    """Whether the terminal has just moved on from the thread that it loaded at that time."""
    newer = owners.loaded(home, since=max(loaded_at, time.time() - _LINGERING))
    seats = (seat_of(home, thread_id, at) for thread_id, at in newer.items())
    return any(other and other.name == seat.name and other.replaces for other in seats)
