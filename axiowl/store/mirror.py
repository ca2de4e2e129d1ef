"""The log files, which mirror the evidence table for `grep`."""

import os
from itertools import pairwise
from pathlib import Path

from axiowl import paths, settings

DELIVERY = "delivery.jsonl"
EVENTS = "events.jsonl"
LIFECYCLE = "create-lifecycle.jsonl"
ACTIVATION = "activation.jsonl"
LOGS = (DELIVERY, EVENTS, LIFECYCLE, ACTIVATION)


def append(log: str, lines: list[str], limits: settings.Settings) -> None:
    """The caller holds the write lock, so no two processes rotate at once."""
    path = paths.log_file(log)
    fd = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    try:
        os.write(fd, "".join(lines).encode())
        size = os.fstat(fd).st_size
    finally:
        os.close(fd)
    if size > limits.log_max_bytes:
        rotate(path, limits.log_backups)


def rotate(path: Path, backups: int) -> None:
    names = [path, *(path.with_name(f"{path.name}.{n + 1}") for n in range(backups))]
    for newer, older in reversed(list(pairwise(names))):
        if newer.exists():
            newer.replace(older)


def shorten(path: Path, max_bytes: int) -> None:
    """Drop the older part of a log that processes keep open, and so cannot be renamed."""
    if path.exists() and path.stat().st_size > max_bytes:
        with path.open("r+b") as file:
            file.seek(-(max_bytes // 10), os.SEEK_END)
            newest = file.read()
            file.seek(0)
            file.write(newest)
            file.truncate()
