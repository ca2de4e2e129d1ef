"""Reading a harness's WAL database so that it neither changes nor looks open.

An ordinary read-only connection creates `-wal` and `-shm` files, and takes the very lock by which
`system.open_databases` tells that a session is open.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from axiowl.providers.plumbing.foreign_db import read_only
from axiowl.providers.plumbing.jsonl import changed_at

_WAL_VERSIONS = b"\x02\x02"


def is_wal(path: Path) -> bool:
    """Whether `system.open_databases` can tell that this database is closed."""
    with path.open("rb") as file:
        return file.read(20)[18:] == _WAL_VERSIONS


def last_change(path: str | Path) -> float:
    """When the database or its log last changed; 0 if it does not exist."""
    latest = 0.0
    for name in (path, f"{path}-wal"):
        try:
            latest = max(latest, changed_at(os.stat(name)))  # noqa: PTH116 (asked of thousands)
        except FileNotFoundError:
            break
    return latest


@contextmanager
def unseen(path: Path) -> Iterator[sqlite3.Connection]:
    """Raises sqlite3.Error or OSError if the file is missing, locked or damaged."""
    if Path(f"{path}-wal").exists():
        manner = "&readonly_shm=1" if Path(f"{path}-shm").exists() else ""
    else:
        manner = "&immutable=1" if is_wal(path) else ""  # with no log, the file holds it all
    with read_only(path, manner) as db:
        # By default one damaged value fails the whole query, with an error that quotes it.
        db.text_factory = lambda value: value.decode(errors="replace")
        yield db
