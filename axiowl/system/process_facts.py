"""What tells a process from a later one with its pid, and where it came from."""

import sys
from pathlib import Path


def _stat(pid: int) -> list[str]:
    """Linux's fields from the third on. Empty where there is no /proc, or once it has gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].decode().split()
    except OSError:
        return []


def is_unreaped(pid: int) -> bool:
    """One that has exited keeps its pid until its parent notices, which tmux can fail to do."""
    return _stat(pid)[:1] == ["Z"]


def start_stamp(pid: int) -> str:
    """When it began, in the system's own ticks. Empty if that is not known, as on macOS."""
    if sys.platform == "win32":
        from axiowl.system import win32

        return str(win32.creation_time(pid) or "")
    return fields[19] if (fields := _stat(pid)) else ""


def started_at(pid: int) -> float:
    """The epoch time at which a running process began; 0 if it has gone, or if `pid` is 0."""
    import psutil

    try:
        process = psutil.Process(pid) if pid else None
        return process.create_time() if process and process.status() != psutil.STATUS_ZOMBIE else 0
    except psutil.Error:
        return 0


def born(pid: int) -> int | None:
    """`started_at` in seconds since boot, which a change of clock leaves alone."""
    import psutil

    return round(started - psutil.boot_time()) if (started := started_at(pid)) else None


def is_or_descends_from(pid: int, ancestor: int) -> bool:
    import psutil

    try:
        return pid == ancestor or any(p.pid == ancestor for p in psutil.Process(pid).parents())
    except psutil.Error:
        return False
