"""Which process has an SQLite database open, without a scan of processes.

While a database in WAL mode is open, SQLite keeps a shared lock on one byte of its `-shm` file
(sqlite.org/walformat.html). The system drops that lock when the process dies, however it dies.
"""

import os
import sys
from pathlib import Path

_IN_USE_BYTE = 128

if sys.platform == "win32":
    from axiowl.system import win32

    def _locker(fd: int) -> int | None:
        return None if win32.lock_byte(fd, _IN_USE_BYTE, shared=False, wait=False) else 0

else:
    import fcntl
    import struct

    if sys.platform == "linux":
        _LAYOUT, _FIELDS = "hhqqi4x", ("type", "whence", "start", "length", "pid")
    else:
        _LAYOUT, _FIELDS = "qqihh8x", ("start", "length", "pid", "type", "whence")

    def _locker(fd: int) -> int | None:
        wish = {"type": fcntl.F_WRLCK, "start": _IN_USE_BYTE, "length": 1}
        question = struct.pack(_LAYOUT, *(wish.get(field, 0) for field in _FIELDS))
        answer = struct.unpack(_LAYOUT, fcntl.fcntl(fd, fcntl.F_GETLK, question))
        obstacle = dict(zip(_FIELDS, answer, strict=True))
        return None if obstacle["type"] == fcntl.F_UNLCK else max(int(obstacle["pid"]), 0)


def opened_by(database: str | Path) -> int | None:
    """The pid of another process that has it open: 0 if the system names none, None if closed."""
    try:
        fd = os.open(f"{database}-shm", os.O_RDONLY)
    except (FileNotFoundError, NotADirectoryError):
        return None
    try:
        return _locker(fd)
    finally:
        os.close(fd)
