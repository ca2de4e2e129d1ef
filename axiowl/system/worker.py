"""Finding, starting and stopping the one worker of a state root."""

import os
import sys

from axiowl import paths
from axiowl.system import doorbell, locks, processes

LOCK, BELL, NOTE, STOP = "worker.lock", "worker.bell", "worker.json", "worker.stop"
LOG = "worker.log"
MODULE = "axiowl.workers"


def ring() -> bool:
    return doorbell.ring(paths.run_file(BELL))


def is_running() -> bool:
    """True from the moment a worker is started until it has exited."""
    return locks.is_held(paths.run_file(LOCK))


def has_died() -> bool:
    """Whether a worker that was just started has certainly gone."""
    return sys.platform != "win32" and not is_running()  # there it takes its lock only later


def ensure_running() -> bool:
    """Start the worker unless there is one, and say whether this call did. Raises OSError."""
    if is_running():
        return False
    root = paths.create_state_root()
    # The starter takes the worker's lock and hands it down, so racing senders start just one.
    fd = locks.try_acquire(paths.run_file(LOCK))
    if fd is None:
        return False
    handed = [fd]
    try:
        clear_notes()
        if sys.platform == "win32":  # its locks cannot be inherited; all but one worker will exit
            os.close(handed.pop())
        processes.spawn_detached(
            processes.python_module(MODULE, *map(str, handed)),
            env={**os.environ, "AXIOWL_HOME": str(root)},
            log=paths.log_file(LOG),
            keep_fds=handed,
        )
    finally:
        for fd in handed:
            os.close(fd)
    return True


def hand_over(lock: int) -> None:
    """Become the newly installed worker. The lock is never free, so no sender starts another."""
    if sys.platform == "win32":
        os.close(lock)
        ensure_running()
    else:
        os.set_inheritable(lock, True)
        processes.replace_self(processes.python_module(MODULE, str(lock)), env=os.environ, cwd=None)


def clear_notes() -> None:
    """Forget what concerned the previous worker. The caller holds the worker's lock."""
    paths.run_file(NOTE).unlink(missing_ok=True)
    paths.run_file(STOP).unlink(missing_ok=True)


def ask_to_stop() -> None:
    paths.run_file(STOP).touch()
    ring()


def describe() -> dict[str, object]:
    """`running`, and once it is ready its `pid`, `version`, `executable` and `started_at`."""
    import json

    if not is_running():
        return {"running": False}
    try:
        return {"running": True, **json.loads(paths.run_file(NOTE).read_bytes())}
    except (FileNotFoundError, ValueError):
        return {"running": True}
