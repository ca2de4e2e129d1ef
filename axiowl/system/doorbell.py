"""A bell that wakes one listening process. It carries no data, so a lost ring loses nothing."""

import os
import sys
from contextlib import suppress
from pathlib import Path

if sys.platform == "win32":
    import _winapi

    from axiowl.system import win32

    def ring(path: Path) -> bool:
        """Ring, and say whether a listener certainly heard."""
        try:
            win32.set_event(path.read_text("ascii"))
        except (OSError, ValueError):
            return False
        return True

    class Doorbell:
        """An event whose name the file holds. It is global, as a sender may come in by SSH."""

        def __init__(self, path: Path) -> None:
            name = rf"Global\axiowl-{os.urandom(16).hex()}"
            self._event = win32.create_event(name)
            path.write_text(name, "ascii")

        def wait(self, timeout: float) -> None:
            _winapi.WaitForSingleObject(self._event, round(timeout * 1000))

        def close(self) -> None:
            _winapi.CloseHandle(self._event)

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
