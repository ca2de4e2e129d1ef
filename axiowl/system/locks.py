"""File locks that the operating system releases when their holder dies."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

if sys.platform == "win32":
    from axiowl.system import win32

    def _try_lock(fd: int, *, shared: bool = False) -> bool:
        return win32.lock_byte(fd, shared=shared, wait=False)

    def _lock(fd: int) -> None:
        win32.lock_byte(fd, shared=False, wait=True)

else:
    import fcntl

    def _try_lock(fd: int, *, shared: bool = False) -> bool:
        try:
            fcntl.flock(fd, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def _lock(fd: int) -> None:
        fcntl.flock(fd, fcntl.LOCK_EX)


def _open(path: Path) -> int:
    return os.open(path, os.O_RDWR | os.O_CREAT, 0o600)


def is_held(path: Path) -> bool:
    """Whether some process holds `path` exclusively. Never creates the file."""
    try:
        fd = os.open(path, os.O_RDONLY)
    except FileNotFoundError:
        return False
    try:
        return not _try_lock(fd, shared=True)
    finally:
        os.close(fd)


def try_acquire(path: Path) -> int | None:
    """Lock `path`, or return None if it has a holder. Closing the descriptor releases it."""
    fd = _open(path)
    while not _try_lock(fd):
        if is_held(path):
            os.close(fd)
            return None
        time.sleep(0.001)  # only somebody's `is_held` was in the way
    return fd


def acquire(path: Path, timeout: float) -> int:
    """Wait for the lock on `path`. Closing the descriptor releases it."""
    fd = _open(path)
    if _try_lock(fd):
        return fd
    # The kernel's queue is fair where polling starves, but it has no time-out: a thread
    # waits in it, and whoever takes `verdict` first decides who owns the descriptor.
    verdict, granted = threading.Lock(), threading.Event()

    def queue_up() -> None:
        _lock(fd)
        if verdict.acquire(blocking=False):
            granted.set()
        else:
            os.close(fd)

    threading.Thread(target=queue_up, daemon=True).start()
    if not granted.wait(timeout) and verdict.acquire(blocking=False):
        raise TimeoutError(f"another process has held {path} for {timeout:g} s")
    return fd


@contextmanager
def holding(path: Path, timeout: float) -> Iterator[None]:
    fd = acquire(path, timeout)
    try:
        yield
    finally:
        os.close(fd)
