"""Proof from a history that its harness may rewrite, and that is therefore read from the end."""

import time
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from axiowl.model import Condition, Json
from axiowl.providers.edge import Letter, Report, Seen
from axiowl.providers.plumbing import jsonl

_REWRITE_SLACK = 256 * 1024  # how far before its mark a rewrite may move a letter


class Kind(Enum):
    INPUT = auto()  # given to the model, by a person, a hook or the system
    WORDS = auto()  # said by the model
    WORK = auto()  # anything else within a turn
    END = auto()
    FAILURE = auto()


class Step(NamedTuple):
    kind: Kind
    text: str = ""


# Turns the rows of a transcript into steps. Both come newest first.
Reader = Callable[[Iterable[Json]], Iterator[Step]]


def follow(newest_first: Iterable[Step], letter: Letter) -> list[Report]:
    """What the steps prove of the letter. Only input counts: the model may quote anything."""
    later: list[Step] = []
    for step in newest_first:
        if step.kind is Kind.INPUT and _holds(step.text, letter):
            return [Report(Seen.IN_TRANSCRIPT), *_ending(reversed(later))]
        later.append(step._replace(text="") if step.kind is Kind.INPUT else step)
    return []


def _holds(text: str, letter: Letter) -> bool:
    # Harnesses trim a prompt and change its line ends.
    return letter.message_id in text and " ".join(letter.text.split()) in " ".join(text.split())


def _ending(oldest_first: Iterable[Step]) -> list[Report]:
    words = ""
    for step in oldest_first:
        if step.kind is Kind.WORDS:
            words = step.text or words
        elif step.kind is Kind.END:
            return [Report(Seen.TURN_ENDED, last_words=words)]
        elif step.kind is Kind.FAILURE:
            return [Report(Seen.TURN_FAILED, step.text, words)]
    return []


def mark_of(transcript: Path | None) -> Json:
    return {"offset": jsonl.size_of(transcript)}


def observe(transcript: Path | None, read: Reader, letter: Letter, mark: Json) -> list[Report]:
    """`follow`, over what the file has gained since `mark_of`. An unchanged file is not read."""
    if transcript is None or not transcript.exists():
        return []
    found = transcript.stat()
    version = [found.st_size, found.st_mtime_ns]
    if mark.get("version") == version:
        return []
    gained = max(found.st_size - mark.get("offset", 0), 0)
    reports = follow(read(jsonl.rows_backwards(transcript, limit=gained + _REWRITE_SLACK)), letter)
    mark["version"] = version
    mark["entered"] = bool(reports or mark.get("entered"))
    return reports


def activity(transcript: Path | None, read: Reader, patience: float) -> Condition:
    """What a running session is doing. A turn silent for `patience` seconds may be cancelled."""
    if transcript is None or not transcript.exists():
        return Condition.OPEN
    last = next(read(jsonl.rows_backwards(transcript)), None)
    if last and last.kind in (Kind.END, Kind.FAILURE):
        return Condition.IDLE
    recent = time.time() - transcript.stat().st_mtime < patience
    return Condition.BUSY if last and recent else Condition.OPEN
