"""What tells a process from a later one with its pid, and where it came from."""


def started_at(pid: int) -> float:
    """The epoch time at which a running process began; 0 if it has gone, or if `pid` is 0."""
    import psutil

    try:
        process = psutil.Process(pid) if pid else None
        return process.create_time() if process and process.status() != psutil.STATUS_ZOMBIE else 0
    except psutil.Error:
        return 0


def born(pid: int) -> int | None:
    """The same in seconds since boot, which a change of clock leaves alone."""
    import psutil

    return round(started - psutil.boot_time()) if (started := started_at(pid)) else None


def is_or_descends_from(pid: int, ancestor: int) -> bool:
    import psutil

    try:
        return pid == ancestor or any(p.pid == ancestor for p in psutil.Process(pid).parents())
    except psutil.Error:
        return False
