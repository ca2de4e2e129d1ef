"""Reading JSON whose shape nobody has promised."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any

from axiowl.model import Json

_LAST_MILLISECOND = 253_402_300_800_000  # of the year 9999


def object_in(source: object) -> Json:
    """The object that a JSON text holds, or that was parsed already. Anything else is empty."""
    try:
        return object_at(json.loads(source) if isinstance(source, str | bytes) else source)
    except (ValueError, RecursionError):
        return {}


def object_in_file(file: Path) -> Json:
    """Empty if the file is missing or damaged."""
    try:
        return object_in(file.read_bytes())
    except OSError:
        return {}


def dig(value: Any, *path: str | int) -> Any:
    """What stands at `path`, or None."""
    for step in path:
        if isinstance(value, str):
            return None
        try:
            value = value[step]
        except (LookupError, TypeError):
            return None
    return value


def text_at(value: Any, *path: str | int) -> str:
    """The string at `path`, or an empty one if anything else is there."""
    found = dig(value, *path)
    return found if isinstance(found, str) else ""


def items_at(value: Any, *path: str | int) -> list[Any]:
    found = dig(value, *path)
    return found if isinstance(found, list) else []


def words_at(value: Any, *path: str | int) -> str:
    """A message's content, which is one string or a list of blocks, some of them with `text`."""
    blocks = (text_at(block, "text") for block in items_at(value, *path))
    return "\n".join(filter(None, blocks)) or text_at(value, *path)


def object_at(value: Any, *path: str | int) -> Json:
    found = dig(value, *path)
    return found if isinstance(found, dict) else {}


def time_at(value: Any, *path: str | int) -> float:
    """The epoch time of an ISO date or a count of milliseconds; 0 if anything else is there."""
    found = dig(value, *path)
    if isinstance(found, int | float):
        return found / 1000 if 0 < found < _LAST_MILLISECOND else 0
    try:
        return datetime.fromisoformat(found).timestamp()
    except (TypeError, ValueError, OverflowError, OSError):
        return 0
