"""A bell that wakes one listening process. It carries no data, so a lost ring loses nothing."""

import os
import sys
from contextlib import suppress
from pathlib import Path

if sys.platform == "win32":
    import socket

    def ring(path: Path) -> bool:
        """Ring, and say whether a listener certainly heard."""
        with suppress(OSError, ValueError), socket.socket(type=socket.SOCK_DGRAM) as sender:
            sender.sendto(b"!", ("127.0.0.1", int(path.read_text())))
        return False

    class Doorbell:
        def __init__(self, path: Path) -> None:
            self._socket = socket.socket(type=socket.SOCK_DGRAM)
            self._socket.bind(("127.0.0.1", 0))
            path.write_text(str(self._socket.getsockname()[1]))

        def wait(self, timeout: float) -> None:
            self._socket.settimeout(timeout)
            with suppress(TimeoutError):
                self._socket.recv(16)

        def close(self) -> None:
            self._socket.close()

else:
    import select

    def ring(path: Path) -> bool:
        """Ring, and say whether a listener certainly heard."""
        try:
            fd = os.open(path, os.O_WRONLY | os.O_NONBLOCK)  # fails when nobody reads
        except OSError:
            return False
        try:
            with suppress(BlockingIOError):  # a full pipe is ringing already
                os.write(fd, b"!")
        except BrokenPipeError:
            return False
        finally:
            os.close(fd)
        return True

    class Doorbell:
        """A FIFO, because unlike a socket its path may be of any length."""

        def __init__(self, path: Path) -> None:
            path.unlink(missing_ok=True)
            os.mkfifo(path, 0o600)
            self._fd = os.open(path, os.O_RDWR | os.O_NONBLOCK)

        def wait(self, timeout: float) -> None:
            if select.select([self._fd], [], [], timeout)[0]:
                os.read(self._fd, 4096)

        def close(self) -> None:
            os.close(self._fd)
