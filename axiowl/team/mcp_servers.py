"""Which `axiowl mcp` processes run, by the locks that they hold."""

import os
from contextlib import suppress
from pathlib import Path

from axiowl import __version__, paths
from axiowl.system import locks


def _locks() -> list[Path]:
    return sorted(paths.run_file("").glob("mcp-[0-9]*-*.lock"))


def announce() -> None:
    """Hold this process's lock until it exits, and drop those of servers long gone."""
    with suppress(OSError):
        paths.create_state_root()
        for lock in _locks():
            if not locks.is_held(lock):
                lock.unlink()
        locks.try_acquire(paths.run_file(f"mcp-{os.getpid()}-{__version__}.lock"))


def running() -> dict[int, str]:
    """Each one's version, by pid."""
    held = (lock.stem.split("-", 2) for lock in _locks() if locks.is_held(lock))
    return {int(pid): version for _, pid, version in held}
