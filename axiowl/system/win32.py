"""The few Windows calls that the standard library does not wrap."""

# ruff: noqa: E402

import sys

assert sys.platform == "win32"

import _winapi
import ctypes
import msvcrt
import os
from ctypes import byref, c_uint64, c_ulong, c_void_p
from pathlib import Path

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateEventW.restype = _kernel.OpenEventW.restype = c_void_p
_kernel.CreateFileW.restype = ctypes.c_ssize_t

_FAIL_IMMEDIATELY, _EXCLUSIVE = 1, 2
_SHARE_READ_AND_DELETE = 1 | 4
_OPEN_ALWAYS = 4
_EVENT_MODIFY_STATE = 2
_QUERY_LIMITED_INFORMATION = 0x1000
_ENABLE_ESCAPE_SEQUENCES = 1 | 4
_SHARING_VIOLATION, _LOCK_VIOLATION = 32, 33


def _checked(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


def _handle(fd: int) -> c_void_p:
    return c_void_p(msvcrt.get_osfhandle(fd))


def lock_byte(fd: int, offset: int = 0, *, shared: bool, wait: bool) -> bool:
    """Whether the lock was granted. `msvcrt.locking` can neither share nor queue."""
    flags = (0 if shared else _EXCLUSIVE) | (0 if wait else _FAIL_IMMEDIATELY)
    overlapped = (c_void_p * 5)(0, 0, offset)
    granted = _kernel.LockFileEx(_handle(fd), flags, 0, 1, 0, overlapped)
    if not granted and ctypes.get_last_error() == _LOCK_VIOLATION:
        return False
    return bool(_checked(granted))


def open_barring_writers(path: Path, *, write: bool) -> int | None:
    """A descriptor, or None if it would clash with another. Only a writer creates the file."""
    access = _winapi.GENERIC_READ | (_winapi.GENERIC_WRITE if write else 0)
    creation = _OPEN_ALWAYS if write else _winapi.OPEN_EXISTING
    handle = _kernel.CreateFileW(
        str(path), c_ulong(access), _SHARE_READ_AND_DELETE, None, creation, 0, None
    )
    if handle != -1:
        return msvcrt.open_osfhandle(handle, os.O_NOINHERIT)
    if ctypes.get_last_error() == _SHARING_VIOLATION:
        return None
    raise ctypes.WinError(ctypes.get_last_error())


def short_path(path: Path) -> Path:
    """With 8.3 names, where the volume keeps any."""
    short = ctypes.create_unicode_buffer(1 << 15)
    return Path(short.value) if _kernel.GetShortPathNameW(str(path), short, len(short)) else path


def create_event(name: str) -> int:
    """The handle of an event that resets itself when it wakes its waiter."""
    return _checked(_kernel.CreateEventW(None, False, False, name))


def set_event(name: str) -> None:
    event = _checked(_kernel.OpenEventW(_EVENT_MODIFY_STATE, False, name))
    _kernel.SetEvent(c_void_p(event))
    _winapi.CloseHandle(event)


def pipe_server(pipe: int) -> int:
    """The pid of the process that made the pipe; 0 if it is not known."""
    _kernel.GetNamedPipeServerProcessId(c_void_p(pipe), byref(pid := c_ulong()))
    return pid.value


def pipe_client(pipe: int) -> int:
    """The pid of the process that opened the pipe; 0 if it is not known."""
    _kernel.GetNamedPipeClientProcessId(c_void_p(pipe), byref(pid := c_ulong()))
    return pid.value


def flush(handle: int) -> None:
    """On a pipe, this waits until the other end has read everything, or either end closes."""
    _kernel.FlushFileBuffers(c_void_p(handle))


def creation_time(pid: int) -> int:
    """A process's, in 100 ns since 1601; 0 if it is not known."""
    try:
        process = _winapi.OpenProcess(_QUERY_LIMITED_INFORMATION, False, pid)
    except OSError:
        return 0
    created, *others = (c_uint64() for _ in range(4))
    _kernel.GetProcessTimes(c_void_p(process), byref(created), *map(byref, others))
    _winapi.CloseHandle(process)
    return created.value


def enable_escape_sequences(fd: int) -> None:
    mode = c_ulong()
    _checked(_kernel.GetConsoleMode(_handle(fd), byref(mode)))
    _checked(_kernel.SetConsoleMode(_handle(fd), mode.value | _ENABLE_ESCAPE_SEQUENCES))
