"""Owner-only local streams: Unix sockets, or named pipes on Windows."""

import os
import socket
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


def address_prefix(*, create: bool = True) -> str:
    """What our socket addresses start with. It follows from the state root alone."""
    root = paths.create_state_root() if create else paths.state_root()
    tag = f"{zlib.crc32(os.fsencode(os.path.normcase(root))):08x}"
    if sys.platform == "win32":
        return rf"\\.\pipe\axiowl-{tag}-"
    folder = paths.run_file("")
    if len(os.fsencode(folder)) > _ROOM_FOR_A_FOLDER:
        folder = Path(f"/tmp/axiowl-{os.getuid()}-{tag}")
        if create:
            folder.mkdir(mode=0o700, exist_ok=True)
        with suppress(FileNotFoundError):
            found = folder.lstat()
            if found.st_uid != os.getuid() or found.st_mode & 0o077:
                raise AxiOwlError(f"{folder} is not private to you", "Remove it and try again.")
    return f"{folder}{os.sep}"


def connect(address: str, timeout: float) -> Stream:
    """Connect to a Unix socket or named pipe. Raises OSError if nobody listens."""
    if sys.platform == "win32":
        from axiowl.system.named_pipes import Pipe

        return Pipe(address, timeout)
    stream = socket.socket(socket.AF_UNIX)
    try:
        stream.settimeout(timeout)
        stream.connect(address)
    except OSError:
        stream.close()
        raise
    return stream
