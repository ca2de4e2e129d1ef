"""Owner-only local streams: Unix sockets, or named pipes on Windows.

An address is a path on every system. On Windows it may also be a pipe's own name: see
`named_pipes`.
"""

import os
import sys
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from axiowl import paths
from axiowl.errors import AxiOwlError

_ROOM_FOR_A_FOLDER = 60  # of the hundred bytes that a socket's path may hold


class Stream(Protocol):
    def sendall(self, data: bytes, /) -> None: ...
    def recv(self, size: int, /) -> bytes: ...
    def settimeout(self, seconds: float | None, /) -> None: ...
    def close(self) -> None: ...


if sys.platform == "win32":
    from axiowl.system import named_pipes as _native
else:
    from axiowl.system import unix_sockets as _native

connect = _native.connect
await_reading = _native.await_reading
Listener = _native.Listener


def address_prefix(*, create: bool = True) -> str:
    """The folder of our own addresses, with its closing separator. The state root decides it."""
    root = paths.create_state_root() if create else paths.state_root()
    folder = paths.run_file("")
    if sys.platform != "win32" and len(os.fsencode(folder)) > _ROOM_FOR_A_FOLDER:
        folder = Path(f"/tmp/axiowl-{os.getuid()}-{zlib.crc32(os.fsencode(root)):08x}")
        if create:
            folder.mkdir(mode=0o700, exist_ok=True)
        with suppress(FileNotFoundError):
            found = folder.lstat()
            if found.st_uid != os.getuid() or found.st_mode & 0o077:
                raise AxiOwlError(f"{folder} is not private to you", "Remove it and try again.")
    return f"{folder}{os.sep}"
