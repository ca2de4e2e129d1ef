"""The record that each Claude Code process keeps of itself, in `sessions/<pid>.json`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from axiowl.providers.edge import Problem
from axiowl.providers.plumbing.fields import text_at, time_at
from axiowl.providers.plumbing.patience import wait_for
from axiowl.providers.plumbing.recognising import is_session_id
from axiowl.system import process_facts, processes

_REWRITE_SECONDS = 0.02


class Record(NamedTuple):
    root: Path
    pid: int
    session_id: str
    born: str  # tells this process from a later one with its pid
    workspace: str
    name: str  # empty unless somebody chose it
    status: str  # empty during start-up
    waiting_for: str
    inbox: str
    protocol: object
    since: float  # when the process took up this conversation
    prompted_at: float  # when a person last prompted it, or 0

    @property
    def seat(self) -> str:
        return f"claude:{self.pid}:{self.born}"


def running(root: Path) -> Iterator[Record | Problem]:
    """The records of processes that still run. A killed one leaves its record behind."""
    folder = root / "sessions"
    try:
        files = sorted(file.name for file in folder.iterdir())
    except FileNotFoundError:
        return
    except OSError as error:
        yield Problem(str(folder), str(error.strerror))
        return
    for file in files:
        pid = file.removesuffix(".json")
        if pid != file and pid.isdecimal() and (found := _load(root, int(pid))):
            yield found


def of_session(root: Path, session_id: str) -> list[Record]:
    return [r for r in running(root) if isinstance(r, Record) and r.session_id == session_id]


def of_process(root: Path, pid: int) -> Record | None:
    found = _load(root, pid)
    return found if isinstance(found, Record) else None


def _load(root: Path, pid: int) -> Record | Problem | None:
    if not processes.is_running(pid):
        return None
    file = root / f"sessions/{pid}.json"
    try:
        # It is rewritten in place, so it is empty for an instant at each change of status.
        content = wait_for(file.read_bytes, _REWRITE_SECONDS) or b""
        record = _parse(root, pid, json.loads(content))
    except FileNotFoundError:
        return None
    except (OSError, ValueError, RecursionError) as error:
        return Problem(str(file), f"not a readable session record: {error}")
    return record if _is_same_process(record) else None


def _parse(root: Path, pid: int, fields: object) -> Record:
    session_id = text_at(fields, "sessionId")
    if not isinstance(fields, dict) or not is_session_id(session_id):
        raise ValueError("it names no session")

    started_at = time_at(fields, "startedAt")
    return Record(
        root,
        pid,
        session_id,
        born=text_at(fields, "procStart") or f"at {started_at}",
        workspace=text_at(fields, "cwd"),
        name="" if fields.get("nameSource") == "derived" else text_at(fields, "name"),
        status=text_at(fields, "status"),
        waiting_for=text_at(fields, "waitingFor"),
        inbox=text_at(fields, "messagingSocketPath"),
        protocol=fields.get("peerProtocol"),
        since=time_at(fields, "sessionSince") or started_at,
        prompted_at=time_at(fields, "promptedAt"),
    )


def _is_same_process(record: Record) -> bool:
    """Where that cannot be told, a reused pid shows as a session whose inbox does not answer."""
    stamp = process_facts.start_stamp(record.pid)
    return not (stamp and record.born.isdecimal()) or stamp == record.born
