"""Both ends of a Unix socket."""

# ruff: noqa: E402

import sys

assert sys.platform != "win32"

import socket
import struct
from contextlib import ExitStack, suppress
from pathlib import Path

_SOL_LOCAL, _LOCAL_PEERPID = 0, 2  # macOS


def connect(address: str, timeout: float) -> socket.socket:
    """Raises OSError if nobody listens."""
    with ExitStack() as on_failure:
        stream = on_failure.enter_context(socket.socket(socket.AF_UNIX))
        stream.settimeout(timeout)
        stream.connect(address)
        on_failure.pop_all()
    return stream


def await_reading(stream: socket.socket, timeout: float) -> None:
    """Wait until the other end has read all that was sent. Nothing more may be sent."""
    with suppress(OSError):
        stream.shutdown(socket.SHUT_WR)
        stream.settimeout(timeout)
        stream.recv(1)  # it hangs up in turn


class Listener:
    def __init__(self, address: str) -> None:
        """Listen in place of whatever a dead process left there. Raises OSError."""
        self._file = Path(address)
        with ExitStack() as on_failure:
            self._socket = on_failure.enter_context(socket.socket(socket.AF_UNIX))
            self._file.unlink(missing_ok=True)
            self._socket.bind(address)
            self._file.chmod(0o600)
            self._socket.listen(128)
            self._inode = self._file.stat().st_ino
            on_failure.pop_all()

    def accept(self, timeout: float | None = None) -> tuple[socket.socket, int]:
        """The next stream and its client's pid, as the kernel names it (0 if it does not).

        Raises TimeoutError, or another OSError once any thread has closed the listener.
        """
        self._socket.settimeout(timeout)
        stream, _ = self._socket.accept()
        return stream, _peer_pid(stream)

    @property
    def is_open(self) -> bool:
        return self._socket.fileno() >= 0

    def is_in_place(self) -> bool:
        """Whether clients can still find it."""
        try:
            return self._file.stat().st_ino == self._inode
        except OSError:
            return False

    def close(self) -> None:
        if self.is_in_place():
            self._file.unlink(missing_ok=True)
        with suppress(OSError):  # on Linux, closing alone would not wake `accept`
            self._socket.shutdown(socket.SHUT_RDWR)
        self._socket.close()


def _peer_pid(stream: socket.socket) -> int:
    with suppress(OSError):
        if sys.platform == "linux":
            credentials = stream.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
            return int(struct.unpack("3i", credentials)[0])
        return stream.getsockopt(_SOL_LOCAL, _LOCAL_PEERPID)
    return 0
