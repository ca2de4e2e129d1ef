"""Which sessions are open. OpenCode records nothing of that, so only the plugins know."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from axiowl.model import Condition, Waiting
from axiowl.providers.edge import Presence
from axiowl.providers.opencode.database import FAMILY
from axiowl.providers.plumbing import holder
from axiowl.providers.plumbing.bridge import roster

TERMINAL = "opencode"
HOST = "opencode-host"

_ELSEWHERE = {
    Condition.BUSY: Presence(
        Condition.BUSY,
        "a turn is running outside a terminal; mail goes when that OpenCode ends",
        Waiting.SESSION_NOT_READY,
    ),
    Condition.IDLE: Presence(
        Condition.INACTIVE,
        "an OpenCode without AxiOwl's terminal plugin holds it; open it with `opencode -s`",
    ),
}


class Survey(NamedTuple):
    presences: dict[str, Presence]
    accounted_for: set[int]  # the processes of which it is known what they hold
    trouble: str


def survey() -> Survey:
    terminals = roster.running(TERMINAL)
    hosts = roster.running(HOST, skip={bridge.pid for bridge in terminals})
    shown = [(s.session_id, s.presence) for bridge in terminals for s in bridge.sessions]
    elsewhere = [
        (s.session_id, _ELSEWHERE[s.presence.condition]._replace(pid=bridge.pid))
        for bridge in hosts
        for s in bridge.sessions
        if s.presence.condition in _ELSEWHERE
    ]
    # Later entries win. A prompt must go to the process whose turn is running: any other
    # would start a second turn beside it.
    presences = dict(
        [(i, p) for i, p in shown if p.condition is Condition.CLOSED]
        + [(i, p) for i, p in elsewhere if p.condition is Condition.INACTIVE]
        + [(i, p) for i, p in shown if p.condition is Condition.IDLE]
        + [(i, p) for i, p in elsewhere if p.condition is Condition.BUSY]
        + [(i, p) for i, p in shown if p.condition in (Condition.BUSY, Condition.BLOCKED)]
        + [(i, holder.RESUMED) for i in holder.held_sessions(FAMILY)]
    )
    accounted_for = {b.pid for b in (*terminals, *hosts) if b.facts and b.facts.get("complete")}
    troubles = (f"OpenCode (pid {b.pid}): {b.trouble}" for b in (*terminals, *hosts) if b.trouble)
    return Survey(presences, accounted_for, next(troubles, ""))


def strangers(database: Path, accounted_for: set[int]) -> list[int]:
    """OpenCode processes that use this database without the plugin, and may show any session.

    It looks at processes, so it is for the moment before a resume and for `doctor`.
    """
    if not database.exists():
        return []
    import psutil

    found, wanted = [], os.path.realpath(database)
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            is_candidate = process.pid not in accounted_for and "opencode" in process.name().lower()
            if is_candidate and any(file.path == wanted for file in process.open_files()):
                found.append(process.pid)
    return found
