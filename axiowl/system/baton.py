"""A lock that its holder can pass to a process that it starts, so that it is never free between.

On POSIX that is any lock. A Windows lock stays with the process that took it, so there the
baton is the one descriptor that has the file open for writing.
"""

import os
import sys

if sys.platform == "win32":
    import time
    from pathlib import Path

    from axiowl.system import win32

    def is_held(path: Path) -> bool:
        try:
            fd = win32.open_barring_writers(path, write=False)
        except FileNotFoundError:
            return False
        if fd is not None:
            os.close(fd)
        return fd is None

    def try_acquire(path: Path) -> int | None:
        while (fd := win32.open_barring_writers(path, write=True)) is None and not is_held(path):
            time.sleep(0.001)  # only somebody's `is_held` was in the way
        return fd

    def number_in_child(fd: int) -> int:
        """It travels as standard input, which every launcher of Python passes on."""
        return 0

else:
    from axiowl.system import locks

    is_held, try_acquire = locks.is_held, locks.try_acquire

    def number_in_child(fd: int) -> int:
        return fd


def receive(number: int) -> int:
    """Take the baton that our starter passed, out of the reach of our own children."""
    fd = os.dup(number)
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, number, inheritable=number == 0)
    os.close(nothing)
    return fd
