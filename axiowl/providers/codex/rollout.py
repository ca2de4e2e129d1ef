"""Reading a rollout, which is Codex's transcript of one thread."""

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from axiowl.model import Json
from axiowl.providers.plumbing import jsonl
from axiowl.providers.plumbing.fields import text_at, time_at

TAIL_BYTES = 4 << 20  # how far back a look at the present state reads
_TURN_NEEDLES = (b'"task_started"', b'"task_complete"', b'"turn_aborted"')
_INPUT_NEEDLE = b'"UserMessage"'


class Kind(Enum):
    STARTED = auto()
    INPUT = auto()
    COMPLETED = auto()
    FAILED = auto()
    INTERRUPTED = auto()


class Event(NamedTuple):
    kind: Kind
    turn: str = ""
    at: float = 0.0
    text: str = ""  # what was put in, or what the model said last
    client_id: str = ""
    cause: str = ""  # what started the turn, or why it failed


def _event(row: Json) -> Event | None:
    payload = row.get("payload")
    if row.get("type") != "event_msg" or not (turn := text_at(payload, "turn_id")):
        return None
    at, last_words = time_at(row, "timestamp"), text_at(payload, "last_agent_message")
    match payload:
        case {"type": "task_started", **rest}:
            trigger = text_at(rest, "turn_attribution", "turn_trigger")
            return Event(Kind.STARTED, turn, at, cause=trigger)
        case {"type": "item_completed", "item": {"type": "UserMessage", "content": [*parts]} as it}:
            text = "".join(text_at(part, "text") for part in parts)
            return Event(Kind.INPUT, turn, at, text, text_at(it, "client_id"))
        case {"type": "task_complete", "error": error} if error:
            cause = text_at(error, "message")[:200] or "an error"
            return Event(Kind.FAILED, turn, at, last_words, cause=cause)
        case {"type": "task_complete"}:
            return Event(Kind.COMPLETED, turn, at, last_words)
        case {"type": "turn_aborted", "reason": "interrupted"}:
            return Event(Kind.INTERRUPTED, turn, at, cause="it was interrupted")
        case {"type": "turn_aborted"}:
            return Event(Kind.FAILED, turn, at, cause="it was aborted")
    return None


def _known(rows: Iterable[Json]) -> Iterator[Event]:
    return filter(None, map(_event, rows))


def new_events(path: str, mark: Json) -> Iterator[Event]:
    """Inputs, and the starts and ends of turns, after `mark`, which advances."""
    return _known(jsonl.new_rows(path, mark, _INPUT_NEEDLE, *_TURN_NEEDLES))


def mentions(path: str, start: int, message_id: str) -> bool:
    """Whether the id stands anywhere after `start`, even in a row of a form not known here."""
    needle = message_id.encode()
    with Path(path).open("rb") as file:
        file.seek(start if start <= jsonl.size_of(path) else 0)
        return any(needle in line for line in file)


def last_turn_event(path: str) -> Event | None:
    """The latest start or end of a turn, if there is one near the end of the file."""
    return next(_known(jsonl.rows_backwards(path, *_TURN_NEEDLES, limit=TAIL_BYTES)), None)


def prompted_since(path: str, since: float) -> bool:
    """Whether any input since then came by another way than the queue, which mail takes."""
    turn_of_input = None
    for event in _known(jsonl.rows_backwards(path, _INPUT_NEEDLE, b'"task_started"')):
        if event.turn == turn_of_input and (event.kind is Kind.INPUT or event.cause != "queue"):
            return True  # typed into a running turn, or the start of one
        if event.at < since:
            break
        if event.kind is Kind.INPUT:
            turn_of_input = event.turn
    return False


def is_paused(path: str) -> bool:
    """After Esc, a thread takes nothing from its queue until somebody starts a turn."""
    last = last_turn_event(path)
    return last is not None and last.kind is Kind.INTERRUPTED
