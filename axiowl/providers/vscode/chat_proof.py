"""Following one letter through a stored chat, from where the file stood before the write."""

import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from axiowl.model import Json
from axiowl.providers.edge import Report, Seen
from axiowl.providers.plumbing import jsonl
from axiowl.providers.plumbing.fields import dig, items_at, text_at
from axiowl.providers.vscode import chat_log
from axiowl.providers.vscode.chat_log import TurnState

_SEAM_BYTES = 128
_LAST_WORDS = 2000


def mark(path: Path) -> Json:
    """The bridge adds `place`: the index that the letter will have among the chat's requests."""
    offset = jsonl.size_of(path)
    return {"file": str(path), "offset": offset, "seam": _seam(path, offset)}


def follow(path: Path, text: str, mark: Json) -> list[Report]:
    _read_on(path, text, mark)
    if mark.get("entered") and "place" not in mark:
        # The write was cut off before the bridge told the place, so it has to be counted.
        mark.update(file=None, entered=False, place=None)
        _read_on(path, text, mark)
    return [Report(Seen.IN_TRANSCRIPT), *ending(mark)] if mark.get("entered") else []


def _read_on(path: Path, text: str, mark: Json) -> None:
    for row in _new_rows(path, mark):
        if row.get("kind") == 0 or row.get("k") == ["requests"]:
            _find_letter(row, text, mark)
        elif (edit := chat_log.edited_field(row)) and edit[0] == mark.get("place"):
            _note(edit[1], row.get("v"), mark)


def _new_rows(path: Path, mark: Json) -> Iterable[Json]:
    # VS Code folds a long log into a new snapshot, which may be of any size: only the bytes
    # before the offset tell whether it still means the same place.
    if mark.get("file") != str(path) or mark.get("seam") != _seam(path, mark.get("offset", 0)):
        mark.update(file=str(path), offset=0)
    if path.suffix == ".jsonl":
        yield from jsonl.new_rows(path, mark, b'"requests"')
    elif (size := jsonl.size_of(path)) != mark["offset"]:
        try:
            yield chat_log.whole_object(path)
            mark["offset"] = size
        except ValueError:
            pass  # half written
    mark["seam"] = _seam(path, mark["offset"])


def _seam(path: Path, offset: int) -> int:
    start = max(0, offset - _SEAM_BYTES)
    try:
        with path.open("rb") as file:
            file.seek(start)
            return zlib.crc32(file.read(offset - start))
    except FileNotFoundError:
        return 0


def _find_letter(row: Json, text: str, mark: Json) -> None:
    first = 0 if row.get("kind") == 0 else row.get("i", mark.get("count"))
    requests = chat_log.added_requests(row)
    if isinstance(first, int):
        mark["count"] = first + len(requests)
    for position, request in enumerate(requests):
        if dig(request, "message", "text") == text:
            if isinstance(first, int):
                mark["place"] = first + position
            note_request(request, mark)


def note_request(request: Json, mark: Json) -> None:
    """Take in the letter's own request, as a whole."""
    mark.update(entered=True, words="")
    for field in ("response", "result", "modelState"):
        _note(field, request.get(field), mark)


def _note(field: str, value: Any, mark: Json) -> None:
    if field == "modelState":
        mark["state"] = chat_log.turn_state(value)
    elif field == "result":
        mark["errored"] = dig(value, "errorDetails") is not None
    elif field == "response":
        prose = (part for part in reversed(items_at(value)) if dig(part, "kind") is None)
        if words := next(filter(None, (text_at(part, "value") for part in prose)), ""):
            mark["words"] = words[-_LAST_WORDS:]


def ending(mark: Json) -> list[Report]:
    state, words = mark.get("state"), mark.get("words", "")
    if state == TurnState.CANCELLED:
        return [Report(Seen.TURN_FAILED, "the turn was cancelled", words)]
    if state == TurnState.FAILED or (state == TurnState.COMPLETE and mark.get("errored")):
        return [Report(Seen.TURN_FAILED, "the turn ended in an error", words)]
    return [Report(Seen.TURN_ENDED, last_words=words)] if state == TurnState.COMPLETE else []
