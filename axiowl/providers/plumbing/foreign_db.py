"""Reading a harness's own SQLite database."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path


@contextmanager
def read_only(path: Path, manner: str = "") -> Iterator[sqlite3.Connection]:
    """Raises sqlite3.Error if the file is missing, locked or damaged. `manner` ends the URI."""
    uri = f"{path.absolute().as_uri()}?mode=ro{manner}"
    with closing(sqlite3.connect(uri, timeout=1.0, uri=True)) as db:
        db.row_factory = sqlite3.Row
        yield db
