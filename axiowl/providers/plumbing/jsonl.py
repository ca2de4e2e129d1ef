"""Reading transcripts that are huge, still growing, and sometimes damaged."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from axiowl.model import Json

LONGEST_LINE = 64 << 20  # a longer one is damage, such as the zeros that a crash can leave
_BLOCK = 64 * 1024


def size_of(path: str | Path | None) -> int:
    try:
        return Path(path).stat().st_size if path else 0
    except FileNotFoundError:
        return 0


def changed_at(found: os.stat_result) -> float:
    """When a file last changed here: a copied one keeps its old mtime."""
    return max(found.st_mtime, found.st_ctime)


def _rows(line: bytes, needles: tuple[bytes, ...]) -> Iterator[Json]:
    """The line as a row, unless it is damaged or holds none of `needles`."""
    if needles and not any(needle in line for needle in needles):
        return
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        return
    if isinstance(row, dict):
        yield row


def new_rows(path: str | Path, mark: Json, *needles: bytes, key: str = "offset") -> Iterator[Json]:
    """Complete rows after `mark[key]`, which advances. Only lines with a needle are parsed."""
    size = size_of(path)
    if size == 0 or size == mark.get(key, 0):
        return
    if size < mark.get(key, 0):  # rewritten since the mark was taken
        mark[key] = 0
    with Path(path).open("rb") as file:
        file.seek(mark.get(key, 0))
        while line := file.readline(LONGEST_LINE):
            if not line.endswith(b"\n") and len(line) < LONGEST_LINE:
                return
            mark[key] = mark.get(key, 0) + len(line)
            yield from _rows(line, needles)


def rows_backwards(path: str | Path, *needles: bytes, limit: int = 4 << 20) -> Iterator[Json]:
    """Rows in the last `limit` bytes, newest first. Only lines with a needle are parsed."""
    position = size_of(path)
    if position == 0:
        return
    floor, partial, block = max(0, position - limit), b"", _BLOCK
    with Path(path).open("rb") as file:
        while position > floor:
            start = max(floor, position - block)
            file.seek(start)
            partial, *lines = (file.read(position - start) + partial).split(b"\n")
            position = start
            block = max(_BLOCK, len(partial))  # so that one huge line is not copied over and over
            for line in reversed(lines):
                yield from _rows(line, needles)
    if floor == 0:
        yield from _rows(partial, needles)
