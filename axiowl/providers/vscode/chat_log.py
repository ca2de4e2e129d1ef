"""Reading one stored chat.

A `.jsonl` file is a snapshot (kind 0) followed by edits to it: kind 1 sets the value at the
path `k`, kind 2 cuts a list at `i` and appends to it, and kind 3 deletes. Before VS Code 1.109
a chat was one `.json` object, which reads here as a snapshot with no edits.
"""

import json
from collections.abc import Iterator
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

from axiowl.model import Json
from axiowl.providers.plumbing import jsonl
from axiowl.providers.plumbing.fields import dig, items_at, text_at, time_at
from axiowl.providers.plumbing.recognising import is_letter

_ROOM_FOR_A_PATH = 64  # an edit names its path before its value


class TurnState(IntEnum):
    RUNNING = 0
    COMPLETE = 1
    CANCELLED = 2
    FAILED = 3
    NEEDS_INPUT = 4


class Heading(NamedTuple):
    title: str | None
    used: bool  # it has a title or a request; VS Code deletes any other chat


def added_requests(row: Json) -> list[Any]:
    """The requests that a snapshot or an edit brings."""
    if row.get("kind") == 0:
        return items_at(row, "v", "requests")
    return items_at(row, "v") if row.get("k") == ["requests"] else []


def edited_field(row: Json) -> tuple[int, str] | None:
    """The place of the request, and the field of it, that an edit changes."""
    match row.get("k"):
        case ["requests", int(place), str(field)]:
            return place, field
    return None


def whole_object(path: Path) -> Json:
    """An old `.json` chat as a snapshot. Raises ValueError if it is damaged."""
    return {"kind": 0, "v": _parse(path.read_bytes())}


def heading(path: Path) -> Heading:
    """Raises ValueError if the file is not a chat."""
    with path.open("rb") as file:
        snapshot = _parse(file.readline()) if path.suffix == ".jsonl" else whole_object(path)
        if snapshot.get("kind") != 0 or not isinstance(dig(snapshot, "v", "requests"), list):
            raise ValueError("it does not start with a chat that AxiOwl knows")
        title, first = text_at(snapshot, "v", "customTitle"), added_requests(snapshot)[:1]
        for line in file if path.suffix == ".jsonl" else ():
            start = line[:_ROOM_FOR_A_PATH]
            if b'["customTitle"]' not in start and (first or b'["requests"]' not in start):
                continue
            try:
                row = _parse(line)
            except ValueError:
                continue  # still being written
            if row.get("k") == ["customTitle"]:
                title = text_at(row, "v")
            first = first or added_requests(row)[:1]
    opening = text_at(first, 0, "message", "text").strip().partition("\n")[0]
    return Heading(title or opening.strip() or None, bool(title or first))


def last_turn_state(path: Path) -> TurnState | None:
    for row in _newest_first(path, b'"modelState"'):
        if (edited := edited_field(row)) and edited[1] == "modelState":
            return turn_state(row.get("v"))
        if requests := added_requests(row):
            return turn_state(dig(requests, -1, "modelState"))
    return None


def turn_state(model_state: Any) -> TurnState | None:
    value = dig(model_state, "value")
    return TurnState(value) if value in tuple(TurnState) else None


def permission_level(path: Path) -> str | None:
    """The level that the chat's input was last saved with."""
    for row in _newest_first(path, b'"permissionLevel"'):
        if row.get("k") == ["inputState", "permissionLevel"]:
            return text_at(row, "v")
        if level := (
            text_at(row, "v", "inputState", "permissionLevel")
            or text_at(row, "v", "permissionLevel")
            or text_at(added_requests(row), -1, "modeInfo", "permissionLevel")
        ):
            return level
    return None


def has_queued_prompts(path: Path) -> bool:
    for row in _newest_first(path, b'"pendingRequests"'):
        if row.get("kind") == 0:
            return bool(dig(row, "v", "pendingRequests"))
        if row.get("k") == ["pendingRequests"]:
            return bool(row.get("v") or row.get("i"))
    return False


def prompted_since(path: Path, since: float) -> bool:
    for row in _newest_first(path, b'"requestId"'):
        for request in reversed(added_requests(row)):
            if time_at(request, "timestamp") < since:
                return False
            if not is_letter(text_at(request, "message", "text")):
                return True
    return False


def _newest_first(path: Path, needle: bytes) -> Iterator[Json]:
    try:
        if path.suffix == ".jsonl":
            yield from jsonl.rows_backwards(path, needle)
        else:
            yield whole_object(path)
    except (OSError, ValueError):
        return  # discovery reports such a file


def _parse(data: bytes) -> Json:
    try:
        found = json.loads(data)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if not isinstance(found, dict):
        raise ValueError("it does not hold an object")
    return found
