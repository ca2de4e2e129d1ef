"""The live links to other nodes. Each has a lock that shows it alive, and a bell."""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from axiowl import paths
from axiowl.system import doorbell, locks


def _folder(node_id: str) -> Path:
    return paths.run_file(f"link-{zlib.crc32(node_id.encode()):08x}")


def _locks(node_id: str) -> list[Path]:
    try:
        return [path for path in _folder(node_id).iterdir() if path.suffix == ".lock"]
    except FileNotFoundError:
        return []


def ring(node_id: str) -> None:
    for lock in _locks(node_id):
        doorbell.ring(lock.with_suffix(".bell"))


def is_up(node_id: str) -> bool:
    return any(map(locks.is_held, _locks(node_id)))


@contextmanager
def announced(node_id: str) -> Iterator[doorbell.Doorbell]:
    """Show a link to that node as up for as long as the block lasts."""
    folder = _folder(node_id)
    folder.mkdir(mode=0o700, exist_ok=True)
    slot = 0  # slots are reused, so a killed link leaves nothing to clean up
    while (fd := locks.try_acquire(folder / f"{slot}.lock")) is None:
        slot += 1
    try:
        bell = doorbell.Doorbell(folder / f"{slot}.bell")
        try:
            yield bell
        finally:
            with suppress(OSError):
                bell.close()
    finally:
        os.close(fd)
