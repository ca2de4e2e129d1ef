"""Which threads are loaded. The process that has one loaded holds a lock on a file named for it."""

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from axiowl.providers.edge import Home
from axiowl.providers.plumbing.recognising import is_session_id
from axiowl.system import lock_holders, locks


def _folder(home: Home) -> Path:
    return home.path / "thread-writer-locks"


def loaded_at(home: Home, thread_id: str) -> float | None:
    """When its present owner loaded the thread. None if it has no owner."""
    lock = _folder(home) / f"{thread_id}.lock"
    with suppress(FileNotFoundError):
        if is_session_id(thread_id) and locks.is_held(lock):
            return lock.stat().st_mtime
    return None


def pid_of(home: Home, thread_id: str, loaded_at: float) -> int | None:
    """The owner, under which the thread's commands run. Asked once, as it is slow to learn."""
    with suppress(FileNotFoundError):
        return _holder((_folder(home) / f"{thread_id}.lock").stat().st_ino, loaded_at)
    return None


@lru_cache(maxsize=256)
def _holder(inode: int, _loaded_at: float) -> int | None:
    return lock_holders.holders().get(inode)


def loaded(home: Home, since: float = 0.0) -> dict[str, float]:
    """Every thread that was loaded after `since` and still is, with the time."""
    found = {}
    with suppress(FileNotFoundError), os.scandir(_folder(home)) as entries:
        for entry in entries:
            thread_id = entry.name.removesuffix(".lock")
            with suppress(FileNotFoundError):
                if entry.stat().st_mtime > since and (at := loaded_at(home, thread_id)):
                    found[thread_id] = at
    return found
