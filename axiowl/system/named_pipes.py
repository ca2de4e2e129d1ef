"""The client's end of a Windows named pipe, which behaves and fails as a socket does."""

# ruff: noqa: E402

import sys

assert sys.platform == "win32"

import _winapi
import time
from contextlib import suppress

import psutil

from axiowl.system import win32

_LOCAL_PIPES = ("\\\\.\\pipe\\", "\\\\?\\pipe\\")
_NO_IMPERSONATION = 0x00110000  # SECURITY_SQOS_PRESENT | SECURITY_IDENTIFICATION
_NOT_CONNECTED = 233


class Pipe:
    def __init__(self, address: str, timeout: float) -> None:
        # The same call would open a file, and then write into it.
        if not address.lower().startswith(_LOCAL_PIPES) or "\\..\\" in address.replace("/", "\\"):
            raise ConnectionRefusedError(f"{address} is not a named pipe")
        self._handle: int | None = _open(address, timeout)
        self._timeout: float | None = timeout
        if not _is_ours(self._handle):  # any user can make a pipe of any name
            self.close()
            raise ConnectionRefusedError(f"{address} belongs to another user")

    def settimeout(self, seconds: float | None, /) -> None:
        self._timeout = seconds

    def sendall(self, data: bytes, /) -> None:
        writing, _ = _winapi.WriteFile(self._open_handle(), data, overlapped=True)
        if self._finish(writing) < len(data):
            raise TimeoutError("timed out")

    def recv(self, size: int, /) -> bytes:
        try:
            reading, _ = _winapi.ReadFile(self._open_handle(), size, overlapped=True)
            while not self._finish(reading):  # an empty write is not the end of the stream
                reading, _ = _winapi.ReadFile(self._open_handle(), size, overlapped=True)
        except OSError as error:
            if isinstance(error, BrokenPipeError) or error.winerror == _NOT_CONNECTED:
                return b""
            raise
        return reading.getbuffer() or b""

    def close(self) -> None:
        handle, self._handle = self._handle, None
        if handle is not None:
            _winapi.CloseHandle(handle)

    def _open_handle(self) -> int:
        if self._handle is None:
            raise ConnectionAbortedError("the pipe is closed")
        return self._handle

    def _finish(self, transfer: "_winapi.Overlapped") -> int:
        """The number of bytes moved. What arrives just as the time runs out is not lost."""
        patience = _winapi.INFINITE if self._timeout is None else round(self._timeout * 1000)
        if _winapi.WaitForSingleObject(transfer.event, patience) == _winapi.WAIT_TIMEOUT:
            transfer.cancel()
        moved, outcome = transfer.GetOverlappedResult(True)
        if outcome == _winapi.ERROR_OPERATION_ABORTED:
            raise TimeoutError("timed out")
        return moved


def _open(address: str, timeout: float) -> int:
    access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
    flags = _winapi.FILE_FLAG_OVERLAPPED | _NO_IMPERSONATION
    deadline = time.monotonic() + timeout
    while True:
        try:
            return _winapi.CreateFile(address, access, 0, 0, _winapi.OPEN_EXISTING, flags, 0)
        except OSError as error:
            if error.winerror != _winapi.ERROR_PIPE_BUSY:
                raise
        if (left := deadline - time.monotonic()) <= 0:
            raise TimeoutError("timed out")
        with suppress(OSError):  # the next attempt tells what became of it
            _winapi.WaitNamedPipe(address, max(1, round(left * 1000)))


def _is_ours(handle: int) -> bool:
    try:
        return psutil.Process(win32.pipe_server(handle)).username() == psutil.Process().username()
    except (psutil.Error, OSError):
        return False
