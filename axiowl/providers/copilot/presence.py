"""Which sessions are open. No one sign of Copilot's is complete, so several are read."""

import json
import mmap
import os
import re
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from axiowl.model import Condition, Json, Waiting
from axiowl.providers.copilot import transcript
from axiowl.providers.copilot.workspace import FAMILY, SESSIONS, TRANSCRIPT, Workspace
from axiowl.providers.edge import CLOSED, Presence
from axiowl.providers.plumbing import holder
from axiowl.providers.plumbing.bridge import roster
from axiowl.providers.plumbing.fields import dig, time_at
from axiowl.providers.plumbing.recognising import is_session_id
from axiowl.system import locks, processes
from axiowl.system.process_facts import started_at

BRIDGE = "copilot"
HOOKS_FILE = "hooks/axiowl.json"

_LOCK = re.compile(r"inuse\.([0-9]{1,10})\.hold")
_LOG = re.compile(r"process-([0-9]{1,15})-([0-9]{1,10})\.log")
_EXTENSIONS_ON = re.compile(rb'"(EXTENSIONS|experimental)"\s*:\s*true')  # it may hold comments
_START_SLACK = 60  # seconds by which a process may seem to differ from the time in its log's name
_CLEAR_SECONDS = 60  # the longest that `/clear` may take
_FRESH_SECONDS = 30  # a session opened this soon after it was made is a new one
_MAYBE_OPEN = Presence(
    Condition.UNKNOWN,
    "Copilot may have it open, though no process shows it; `--resume` says that it is closed",
)
_NO_EXTENSION = "AxiOwl's extension is not running in it"


class Survey:
    """One look at one Copilot home. Each sign is read at most once."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._bridges = roster.running(BRIDGE)
        self._bridged = {s.session_id: s.presence for b in self._bridges for s in b.sessions}

    def candidates(self) -> list[str]:
        """The sessions that may be open, in the order in which they were opened."""
        listed = sorted(self._listed or (), key=self._opened_at)
        ids = dict.fromkeys([*listed, *self._bridged, *holder.held_sessions(FAMILY)])
        return list(filter(is_session_id, ids))

    def presence(self, session_id: str) -> Presence:
        if holder.is_held(FAMILY, session_id):
            return holder.RESUMED
        if session_id in self._bridged:
            return self._bridged[session_id]
        folder = self._home / SESSIONS / session_id
        lockers = {int(m[1]): locks.is_held(folder / m[0]) for m in _matching(folder, _LOCK)}
        pid = next((pid for pid, holds in lockers.items() if holds), None)
        if pid is None and (self._listed is None or session_id in self._listed):
            # A terminal that resumed a session takes no lock until its first prompt.
            pid = self._resumer(session_id)
            if pid is None and not lockers:  # a lock that is free was left by a crash
                return _MAYBE_OPEN
        return CLOSED if pid is None else self._without_extension(session_id, pid)

    def seated(self, found: list[tuple[str, Workspace, Presence]]) -> list[Presence]:
        """The presences, with seats. `found` is in the order of `candidates`.

        `/clear` opens the new session a few seconds before it closes the old. `/new` and `/resume`
        leave the old one running unseen: it then gets a seat of its own, so that its name does
        not follow a later `/clear`.
        """
        now, seated = time.time(), []
        replaced_at: dict[int, float] = {}
        for session_id, record, presence in reversed(found):
            if presence.pid and (started := self._starts.get(presence.pid)):
                seat = f"{presence.pid}-{started}"
                if now - replaced_at.get(presence.pid, now) > _CLEAR_SECONDS:
                    seat += f"-{session_id}"
                opened, created = self._opened_at(session_id), record.created_at or 0
                replaced_at[presence.pid] = opened or now
                is_fresh = created >= started / 1000 and opened - created < _FRESH_SECONDS
                presence = presence._replace(seat=seat, fresh_since=created if is_fresh else None)
            seated.append(presence)
        return seated[::-1]

    def _without_extension(self, session_id: str, pid: int) -> Presence:
        events = self._home / SESSIONS / session_id / TRANSCRIPT
        found = Presence(Condition.INACTIVE, bypassed=transcript.allows_everything(events), pid=pid)
        if trouble := next((b.trouble for b in self._bridges if b.trouble), None):
            return found._replace(detail=trouble)
        if not (self._home / HOOKS_FILE).exists():
            fix = "run `axiowl install copilot`, then restart it"
            return found._replace(detail=f"{_NO_EXTENSION}; {fix}")
        if self._extensions_are_on:
            fix = "unless it is just starting, restart it"
            return found._replace(detail=f"{_NO_EXTENSION}; {fix}")
        working = dig(self._listed, session_id, "working")
        if working is True:
            condition = Condition.BLOCKED if transcript.awaits_approval(events) else Condition.BUSY
        else:
            condition = Condition.IDLE if working is False else Condition.OPEN
        detail = f"{_NO_EXTENSION}, so it takes mail when a turn ends; see `axiowl doctor`"
        return found._replace(condition=condition, detail=detail, waiting=Waiting.NEXT_TURN)

    @cached_property
    def _extensions_are_on(self) -> bool:
        with suppress(OSError):
            return bool(_EXTENSIONS_ON.search((self._home / "settings.json").read_bytes()))
        return False

    @cached_property
    def _listed(self) -> dict[str, Json] | None:
        """What terminals have opened, if it can be read. It names no process, and outlives them."""
        try:
            listed = json.loads((self._home / "open-sessions-state.json").read_bytes())
            return {key: entry for key, entry in listed.items() if isinstance(entry, dict)}
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, AttributeError, RecursionError):
            return None

    def _opened_at(self, session_id: str) -> float:
        return time_at(self._listed, session_id, "openedAt")

    @cached_property
    def _starts(self) -> dict[int, int]:
        """When each pid last started a log, in epoch milliseconds."""
        logs = _matching(self._home / "logs", _LOG)
        return dict(sorted((int(m[2]), int(m[1])) for m in logs))

    @cached_property
    def _running(self) -> dict[int, int]:
        return {
            pid: started
            for pid, started in self._starts.items()
            if _runs_since(pid, started / 1000)
        }

    def _resumer(self, session_id: str) -> int | None:
        """The running process whose log says that it opened the session."""
        needle = f"Registering foreground session: {session_id}".encode()
        for pid, started in self._running.items():
            with (
                suppress(OSError, ValueError),
                (self._home / f"logs/process-{started}-{pid}.log").open("rb") as log,
                mmap.mmap(log.fileno(), 0, access=mmap.ACCESS_READ) as text,
            ):
                if text.find(needle) >= 0:
                    return pid
        return None


def _matching(folder: Path, pattern: re.Pattern[str]) -> list[re.Match[str]]:
    try:
        return [match for match in map(pattern.fullmatch, os.listdir(folder)) if match]  # noqa: PTH208
    except (FileNotFoundError, NotADirectoryError):
        return []


def _runs_since(pid: int, started: float) -> bool:
    """Whether that process runs, and not a later one with its pid."""
    return processes.is_running(pid) and 0 < started_at(pid) < started + _START_SLACK
