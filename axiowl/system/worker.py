"""Finding, starting, replacing and stopping the one worker of a state root.

Other versions of AxiOwl read and write these files too: docs/upgrading.md says what must stay.
"""

import json
import os
import sys
import time
from contextlib import suppress
from typing import Any

from axiowl import __version__, paths
from axiowl.system import baton, doorbell, processes

LOCK, BELL, NOTE = "worker.lock", "worker.bell", "worker.json"
STOP, SUCCESSOR = "worker.stop", "worker.successor"
LOG = "worker.log"
MODULE = "axiowl.workers"


def ring() -> bool:
    return doorbell.ring(paths.run_file(BELL))


def is_running() -> bool:
    """True from the moment a worker is started until it has exited."""
    return baton.is_held(paths.run_file(LOCK))


def take_lock() -> int | None:
    """The descriptor that makes its holder the one worker, or None if there is a worker."""
    paths.create_state_root()
    if (lock := baton.try_acquire(paths.run_file(LOCK))) is not None:
        _clear_notes(NOTE, STOP, SUCCESSOR)
    return lock


def ensure_running() -> bool:
    """Start the worker unless there is one, and say whether this call did. Raises OSError.

    A worker of an older installation is asked to make way for this one.
    """
    if is_running():
        if not _is_outdated(_read(NOTE)):
            return False
        succeed()  # and go on, in case it has left without seeing that
    return _start()


def _is_outdated(note: dict[str, Any]) -> bool:
    if not note or (note["version"], note["executable"]) == (__version__, sys.executable):
        return False
    uninstalled = not os.access(note["executable"], os.X_OK)
    return uninstalled or _release(note["version"]) < _release(__version__)


def _release(version: str) -> list[int]:
    """The leading numbers: 1.2.3 of 1.2.3rc1."""
    numbers = version.removesuffix(version.lstrip("0123456789."))
    return [int(number) for number in numbers.split(".") if number]


def _start() -> bool:
    # The starter takes the worker's lock and hands it down, so racing senders start just one.
    if (lock := take_lock()) is None:
        return False
    try:
        processes.spawn_detached(
            processes.python_module(MODULE, str(baton.number_in_child(lock))),
            env={**os.environ, "AXIOWL_HOME": str(paths.state_root())},
            log=paths.log_file(LOG),
            baton=lock,
        )
    finally:
        os.close(lock)
    return True


def succeed() -> None:
    """Ask the worker, if one is at work, to finish its writes and become this installation's."""
    if not paths.run_file(NOTE).exists():
        return
    from axiowl.system import files

    wish = {"executable": sys.executable, "pythonpath": os.environ.get("PYTHONPATH", "")}
    with suppress(OSError):  # the old worker goes on, and the next send asks again
        files.replace(paths.run_file(SUCCESSOR), json.dumps(wish).encode())
        ring()


def has_successor() -> bool:
    return paths.run_file(SUCCESSOR).exists()


def hand_over(lock: int) -> None:
    """Become the successor, or else whatever is installed here now. The caller then exits."""
    python, env = sys.executable, dict(os.environ)
    if (wish := _read(SUCCESSOR)) and os.access(wish["executable"], os.X_OK):
        python, env["PYTHONPATH"] = wish["executable"], wish["pythonpath"]
    _clear_notes(NOTE, SUCCESSOR)
    command = processes.python_module(MODULE, str(baton.number_in_child(lock)), python=python)
    if sys.platform == "win32":
        processes.spawn_detached(command, env=env, log=paths.log_file(LOG), baton=lock)
    else:  # the pid stays, so a service manager notices nothing
        os.set_inheritable(lock, True)
        processes.replace_self(command, env=env, cwd=None)


def _clear_notes(*names: str) -> None:
    """Forget what concerned the previous worker. The caller holds the worker's lock."""
    for name in names:
        for _ in range(100):
            with suppress(PermissionError):  # on Windows, while somebody reads it
                paths.run_file(name).unlink(missing_ok=True)
                break
            time.sleep(0.001)


def ask_to_stop() -> None:
    paths.run_file(STOP).touch()
    ring()


def describe() -> dict[str, object]:
    """`running`, and once it is ready its `pid`, `version`, `executable` and `started_at`."""
    return {"running": True, **_read(NOTE)} if is_running() else {"running": False}


def _read(name: str) -> dict[str, Any]:
    try:
        return dict(json.loads(paths.run_file(name).read_bytes()))
    except (OSError, ValueError):  # not there, or half written
        return {}
