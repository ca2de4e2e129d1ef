"""Both ends of a Windows named pipe, which behave and fail as a socket's do.

An address is a pipe's own name, or a path. A path stands for the pipe `axiowl-<its file name>`,
and its listener keeps an empty file there, by which it can be found.
"""

# ruff: noqa: E402

import sys

assert sys.platform == "win32"

import _winapi
import io
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from axiowl.system import win32

_LOCAL_PIPES = ("\\\\.\\pipe\\", "\\\\?\\pipe\\")
_NO_IMPERSONATION = 0x00110000  # SECURITY_SQOS_PRESENT | SECURITY_IDENTIFICATION
_NO_REMOTE_CLIENTS = 8
_BUFFER_BYTES = 1 << 16
_CLIENT_HAS_LEFT, _NOT_CONNECTED = 232, 233


def _file_of(address: str) -> Path | None:
    return None if address.lower().startswith(_LOCAL_PIPES) else Path(address)


def _name_of(address: str) -> str:
    if file := _file_of(address):
        return f"{_LOCAL_PIPES[0]}axiowl-{file.name}"
    if "\\..\\" in address.replace("/", "\\"):  # the call that opens a pipe would open a file
        raise ConnectionRefusedError(f"{address} is not a named pipe")
    return address


class Pipe:
    def __init__(self, handle: int, timeout: float | None) -> None:
        self._handle: int | None = handle
        self._timeout = timeout

    def settimeout(self, seconds: float | None, /) -> None:
        self._timeout = seconds

    def sendall(self, data: bytes, /) -> None:
        writing, _ = _winapi.WriteFile(self._open_handle(), data, overlapped=True)
        if _finish(writing, self._timeout) < len(data):
            raise TimeoutError("timed out")

    def recv(self, size: int, /) -> bytes:
        try:
            while True:
                reading, _ = _winapi.ReadFile(self._open_handle(), size, overlapped=True)
                if _finish(reading, self._timeout):  # an empty write is not the end of the stream
                    return reading.getbuffer() or b""
        except OSError as error:
            if isinstance(error, BrokenPipeError) or error.winerror == _NOT_CONNECTED:
                return b""
            raise

    def makefile(self, mode: Literal["rb"]) -> io.BufferedReader:
        return io.BufferedReader(_Reader(self))

    def flush(self) -> None:
        win32.flush(self._open_handle())

    def close(self) -> None:
        handle, self._handle = self._handle, None
        if handle is not None:
            _winapi.CloseHandle(handle)

    def _open_handle(self) -> int:
        if self._handle is None:
            raise ConnectionAbortedError("the pipe is closed")
        return self._handle


class _Reader(io.RawIOBase):
    def __init__(self, pipe: Pipe) -> None:
        self._pipe = pipe

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        received = self._pipe.recv(len(buffer))
        buffer[: len(received)] = received
        return len(received)


def _finish(transfer: "_winapi.Overlapped", timeout: float | None) -> int:
    """The number of bytes moved. What arrives just as the time runs out is not lost."""
    patience = _winapi.INFINITE if timeout is None else round(timeout * 1000)
    if _winapi.WaitForSingleObject(transfer.event, patience) == _winapi.WAIT_TIMEOUT:
        transfer.cancel()
    moved, outcome = transfer.GetOverlappedResult(True)
    if outcome == _winapi.ERROR_OPERATION_ABORTED:
        raise TimeoutError("timed out")
    return moved


def connect(address: str, timeout: float) -> Pipe:
    """Raises OSError if nobody listens."""
    handle = _open(_name_of(address), timeout)
    if not _is_ours(win32.pipe_server(handle)):  # any user can make a pipe of any name
        _winapi.CloseHandle(handle)
        raise ConnectionRefusedError(f"{address} belongs to another user")
    return Pipe(handle, timeout)


def await_reading(stream: Pipe, timeout: float) -> None:
    """Wait until the other end has read all that was sent. Nothing more may be sent."""
    flushing = threading.Thread(target=stream.flush, daemon=True)  # it has no time-out of its own
    flushing.start()
    flushing.join(timeout)


def _open(name: str, timeout: float) -> int:
    access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
    flags = _winapi.FILE_FLAG_OVERLAPPED | _NO_IMPERSONATION
    deadline = time.monotonic() + timeout
    while True:
        try:
            return _winapi.CreateFile(name, access, 0, 0, _winapi.OPEN_EXISTING, flags, 0)
        except OSError as error:
            if error.winerror != _winapi.ERROR_PIPE_BUSY:
                raise
        if (left := deadline - time.monotonic()) <= 0:
            raise TimeoutError("timed out")
        with suppress(OSError):  # the next attempt tells what became of it
            _winapi.WaitNamedPipe(name, max(1, round(left * 1000)))


def _is_ours(pid: int) -> bool:
    import psutil  # not at the top: a command that finds no pipe would pay for it

    try:
        return pid != 0 and psutil.Process(pid).username() == psutil.Process().username()
    except (psutil.Error, OSError):
        return False


class Listener:
    """By default, Windows lets only a pipe's maker and administrators write to it."""

    def __init__(self, address: str) -> None:
        """Raises OSError, also if anybody has a pipe of that name already."""
        self._name, self._file = _name_of(address), _file_of(address)
        self._changing = threading.Lock()
        if self._file:
            self._file.touch()
        self._next: int | None = self._instance(_winapi.FILE_FLAG_FIRST_PIPE_INSTANCE)
        self._waiting: _winapi.Overlapped | None = None

    def _instance(self, flags: int = 0) -> int:
        flags |= _winapi.PIPE_ACCESS_DUPLEX | _winapi.FILE_FLAG_OVERLAPPED
        limits = (_winapi.PIPE_UNLIMITED_INSTANCES, _BUFFER_BYTES, _BUFFER_BYTES, 0)
        return _winapi.CreateNamedPipe(self._name, flags, _NO_REMOTE_CLIENTS, *limits, 0)

    def accept(self, timeout: float | None = None) -> tuple[Pipe, int]:
        """The next stream and its client's pid, as the kernel names it (0 if it does not).

        Raises TimeoutError, or another OSError once any thread has closed the listener.
        """
        try:
            with self._changing:
                self._waiting = _winapi.ConnectNamedPipe(self._open_instance(), overlapped=True)
            _finish(self._waiting, timeout)
        except OSError as error:
            self._open_instance()  # if it was closed meanwhile, say that instead
            if error.winerror != _CLIENT_HAS_LEFT:  # what it wrote can still be read
                raise
        with self._changing:
            handle, self._next = self._open_instance(), self._instance()
        return Pipe(handle, None), win32.pipe_client(handle)

    def _open_instance(self) -> int:
        if self._next is None:
            raise ConnectionAbortedError("the listener is closed")
        return self._next

    @property
    def is_open(self) -> bool:
        return self._next is not None

    def is_in_place(self) -> bool:
        """Whether clients can still find it."""
        return self._file is None or self._file.exists()

    def close(self) -> None:
        with self._changing:
            handle, self._next = self._next, None
            if self._waiting:
                self._waiting.cancel()
        if handle is not None:
            _winapi.CloseHandle(handle)
        if self._file:
            self._file.unlink(missing_ok=True)
