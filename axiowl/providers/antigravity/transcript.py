"""`transcript_full.jsonl`: one step of a conversation a line."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from axiowl.model import Json
from axiowl.providers.plumbing import jsonl
from axiowl.providers.plumbing.fields import text_at, time_at
from axiowl.providers.plumbing.history import Kind, Step
from axiowl.providers.plumbing.recognising import is_letter

_INPUTS = (
    ("USER_EXPLICIT", "USER_INPUT"),  # typed, or a headless prompt
    ("SYSTEM_SDK", "USER_INPUT"),  # injected by a hook
    ("SYSTEM", "SYSTEM_MESSAGE"),  # from `agentapi`, or a stop hook
)
_TURN_OF_THE_MODEL = "PLANNER_RESPONSE"


def steps(rows: Iterable[Json]) -> Iterator[Step]:
    for row in rows:
        kind, text = row.get("type"), text_at(row, "content")
        if (row.get("source"), kind) in _INPUTS:
            yield Step(Kind.INPUT, text)
        elif kind == _TURN_OF_THE_MODEL and row.get("status") == "DONE":
            if text and not row.get("tool_calls"):
                yield Step(Kind.END)
            yield Step(Kind.WORDS, text)
        elif row.get("source") == "MODEL":
            yield Step(Kind.WORK)


def prompted_since(transcript: Path, since: float) -> bool:
    for row in jsonl.rows_backwards(transcript, b'"USER_EXPLICIT"'):
        typed = str(row.get("content")).removeprefix("<USER_REQUEST>")
        if row.get("source") == "USER_EXPLICIT" and not is_letter(typed):
            return time_at(row, "created_at") > since
    return False


def began_at(transcript: Path) -> float | None:
    return time_at(next(jsonl.new_rows(transcript, {}), None), "created_at") or None
