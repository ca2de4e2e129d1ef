"""Resuming a closed session under a holder: a detached process that owns the harness's program.

The holder keeps a lock on the session while the program runs, so the turn outlives the worker
and is never resumed twice. This is the edge's side; `holder_process` is the other.
"""

import json
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from axiowl import paths
from axiowl.errors import AxiOwlError
from axiowl.model import Condition, Json, Waiting
from axiowl.providers.edge import NotNow, Presence
from axiowl.providers.plumbing import jsonl
from axiowl.providers.plumbing.commands import last_line
from axiowl.providers.plumbing.holder_files import Order, RunFiles, SessionLock, publish
from axiowl.providers.plumbing.patience import wait_for
from axiowl.system import doorbell, locks, processes

_START_SECONDS = 30
_STOP_SECONDS = 10
_BUSY = "a resumed turn is running; more mail goes when it ends"

RESUMED = Presence(Condition.BUSY, _BUSY, Waiting.SESSION_NOT_READY)


def _session_lock(family: str, session_id: str) -> SessionLock:
    return SessionLock(paths.run_file("resumed") / f"{family}-{session_id.encode().hex()[:200]}")


def is_held(family: str, session_id: str) -> bool:
    """Whether a resumed turn is running in that session. If so, `look` answers `RESUMED`."""
    return _session_lock(family, session_id).is_held()


def held_sessions(family: str) -> list[str]:
    """The ids of the family's sessions in which a resumed turn is running."""
    notes = paths.run_file("resumed").glob(f"{family}-*.pid")
    named = (note.stem.rpartition("-") for note in notes)
    ids = (bytes.fromhex(tag).decode() for owner, _, tag in named if owner == family)
    return [session_id for session_id in ids if is_held(family, session_id)]


class Run:
    """One run of a program. Keep `id` in the route's mark: any process can reopen it by that.

    What it printed is deleted by `discard`, or a minute after it exits.
    """

    def __init__(self, run_id: str) -> None:
        self.id = run_id
        self.pid = 0  # the program's; known only to whoever started it
        self.files = RunFiles(paths.run_file("turns") / run_id)
        self._sent = 0

    def send(self, text: str, *, close: bool = False) -> None:
        """Write to the program's stdin. With `close` that is all its input, and implies `keep`."""
        if close:
            self.keep()
        suffix = ".last" if close else ".more"
        self._sent += 1
        publish(self.files.input / f"{self._sent:06}{suffix}", text.encode())
        doorbell.ring(self.files.bell)

    def keep(self) -> None:
        """Let the program outlive the `with` block and the worker. Call it before the write."""
        self.files.kept.touch()

    def close_input(self) -> None:
        self._ask(self.files.close)

    def stop(self) -> None:
        """End the program, and wait until the session is free."""
        self._ask(self.files.stop)
        wait_for(self.ended, _STOP_SECONDS)

    def ended(self) -> bool:
        return self.files.exit.exists() or not locks.is_held(self.files.holder)

    def exit_status(self) -> int | None:
        """None while it runs, and once its record is gone: `ended` tells the two apart."""
        text = _read(self.files.exit)
        return int(text) if text else None

    def rows(self, mark: Json, *needles: bytes) -> list[Json]:
        """The JSON lines that it has printed since the last call with this `mark`."""
        try:
            return list(jsonl.new_rows(self.files.output, mark, *needles, key="printed"))
        except FileNotFoundError:
            return []

    def output(self) -> str:
        return _read(self.files.output)

    def complaint(self) -> str:
        """The last line of its stderr."""
        return last_line(_read(self.files.errors))

    def discard(self) -> None:
        """Delete what it printed: now, or as soon as it exits."""
        self._ask(self.files.discard)

    def _ask(self, request: Path) -> None:
        with suppress(FileNotFoundError):  # the run is over, and cleared away
            request.touch()
        doorbell.ring(self.files.bell)


def _read(path: Path) -> str:
    try:
        return path.read_bytes().decode(errors="replace")
    except FileNotFoundError:
        return ""


@contextmanager
def resume(
    family: str,
    session_id: str,
    argv: Sequence[str],
    *,
    env: Mapping[str, str],
    cwd: str | Path | None,
    until: Sequence[Json] = (),
    quiet_seconds: float = 3600,
) -> Iterator[Run]:
    """Start `argv` with its stdin open. It is stopped on the way out, unless it was kept.

    The holder closes stdin when the program prints a JSON line that holds every key and value
    of a pattern in `until`, or prints nothing for `quiet_seconds`. Raises NotNow if the session
    is held already, and AxiOwlError if the program cannot start.
    """
    if not cwd or not Path(cwd).is_dir():
        raise AxiOwlError(
            f"the session's directory {cwd} is gone" if cwd else "the session has no directory",
            "Open the session yourself, then send again.",
        )
    paths.create_state_root()
    lock, run = _session_lock(family, session_id), Run(f"{time.time_ns():x}{os.urandom(4).hex()}")
    for folder in (lock.path.parent, run.files.folder.parent, run.files.folder, run.files.input):
        folder.mkdir(mode=0o700, exist_ok=True)
    starter = locks.acquire(run.files.starter, _START_SECONDS)
    try:
        order = Order(list(argv), str(cwd), str(lock.path), list(until), quiet_seconds)
        publish(run.files.order, json.dumps(order).encode())
        processes.spawn_detached(
            processes.python_module(f"{__name__}_process", str(run.files.folder)),
            env=env,
            log=paths.log_file("holder.log"),
        )
        run.pid = _await_start(run, argv[0])
        yield run
    finally:
        if not run.files.kept.exists():
            run.discard()
            run.stop()
        os.close(starter)


def _await_start(run: Run, program: str) -> int:
    answer = json.loads(wait_for(lambda: _read(run.files.started), _START_SECONDS) or "{}")
    if answer.get("held"):
        raise NotNow(_BUSY)
    if "pid" not in answer:
        cause = answer.get("error", f"its holder gave no answer in {_START_SECONDS} s")
        raise AxiOwlError(f"could not start {program}: {cause}", "Run `axiowl doctor`.")
    return int(answer["pid"])
