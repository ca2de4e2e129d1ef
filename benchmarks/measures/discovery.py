"""Discovery of thousands of stored sessions, which are written here in each harness's format."""

import json
import os
import pty
import shutil
import sqlite3
import time
import uuid
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from benchmarks.plumbing import installation
from benchmarks.plumbing.figures import Figure, at_most_times, median_ms
from benchmarks.plumbing.machine import Machine
from benchmarks.plumbing.stand_ins import STORED_TURN
from benchmarks.plumbing.timing import Effort, interleave

_SESSIONS = 5000
_AGEING = 3  # seconds; a file that changed just before a scan is read again by the next
_THREADS = """
    CREATE TABLE threads (
        id TEXT PRIMARY KEY, title, cwd, rollout_path, updated_at_ms, name, thread_source,
        git_branch DEFAULT 'main', archived DEFAULT 0, source DEFAULT 'cli',
        originator DEFAULT 'codex-tui', approval_mode DEFAULT 'on-request',
        sandbox_policy DEFAULT '{"type":"workspace-write"}'
    )
"""
# A child's peak starts at its parent's size, so a small process must be the parent.
_PEAK = """
import os, sys
_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
print(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)
sys.exit(status != 0)
"""


def _store_claude(home: Path, count: int) -> None:
    for n in range(count):
        project = home / ".claude" / "projects" / f"-srv-project-{n % 50}"
        project.mkdir(parents=True, exist_ok=True)
        first = {"type": "user", "message": {"content": f"Task {n}"}, "origin": {"kind": "human"}}
        first |= {"cwd": f"/srv/project-{n % 50}", "gitBranch": "main"}
        (project / f"{uuid.uuid4()}.jsonl").write_text(f"{json.dumps(first)}\n{STORED_TURN * 10}")


def _store_codex(home: Path, count: int) -> None:
    (rollouts := home / ".codex" / "sessions").mkdir(parents=True)
    with closing(sqlite3.connect(home / ".codex" / "state_5.sqlite")) as state, state:
        state.execute(_THREADS)
        for n in range(count):
            thread = str(uuid.uuid4())
            (rollout := rollouts / f"rollout-{thread}.jsonl").touch()
            state.execute(
                "INSERT INTO threads (id, title, cwd, rollout_path, updated_at_ms) "
                "VALUES (?, ?, ?, ?, ?)",
                (thread, f"Task {n}", f"/srv/project-{n % 50}", str(rollout), time.time() * 1000),
            )


def _forget(machine: Machine) -> None:
    shutil.rmtree(machine.state, ignore_errors=True)
    machine.json("status")  # making the database is no part of a scan


def _scan_twice(machine: Machine, provider: str, count: int) -> tuple[float, float]:
    _forget(machine)
    first, again = (machine.timed("axiowl", "discover", provider, "--json") for _ in range(2))
    found = (first.data["new_rows"], again.data["new_rows"], again.data["total_rows"])
    assert found == (count, 0, count), found
    return first.ms, again.ms


def _peak_mb(machine: Machine, provider: str) -> float:
    _forget(machine)
    command = ("python", "-c", _PEAK, installation.BIN / "axiowl", "discover", provider)
    return float(machine.timed(*command, expect="ok").output.split()[-1])


def _check_progress_bar(machine: Machine) -> None:
    _forget(machine)
    screen, terminal = pty.openpty()
    machine.spawn("axiowl", "discover", "all", stderr=terminal)
    os.close(terminal)
    shown = b""
    with suppress(OSError):  # how Linux says that the terminal has closed
        while more := os.read(screen, 65536):
            shown += more
    os.close(screen)
    assert "━" in shown.decode(), "no progress bar was drawn on a terminal"


def measure(effort: Effort):
    count = effort.size(_SESSIONS)
    stores = {"claude": _store_claude, "codex": _store_codex}
    with Machine() as many, Machine() as few:
        for store in stores.values():
            store(many.home, count)
            store(few.home, count // 10)
        os.sync()
        time.sleep(_AGEING)
        arms = {provider: partial(_scan_twice, many, provider, count) for provider in stores}
        for provider, scans in interleave(arms, effort.rounds(5), warm_up=0).items():
            first, again = zip(*scans, strict=True)
            what = f"{provider}, {count:,} sessions"
            yield median_ms(f"{what}: rescan", again, "first scan", first, at_most_times(0.2))
            peak, base = _peak_mb(many, provider), _peak_mb(few, provider)
            yield Figure(f"{what}: peak", peak, "MB", "a tenth as many", base, at_most_times(1.2))
        _check_progress_bar(many)
