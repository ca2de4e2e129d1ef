"""What a session's messages prove about a letter, and about its user."""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress

from axiowl.model import Json
from axiowl.providers.edge import Letter, Report, Seen, Target
from axiowl.providers.opencode import database
from axiowl.providers.plumbing.fields import object_in
from axiowl.providers.plumbing.foreign_db import read_only

_MESSAGES = (
    "SELECT id, time_created, data FROM message"
    " WHERE session_id = ? AND time_created >= ? ORDER BY time_created, id"
)
_GOES_ON = ("tool-calls", "unknown")  # finish reasons after which OpenCode asks the model again


def _messages(
    db: sqlite3.Connection, session_id: str, since: float
) -> Iterator[tuple[str, int, Json]]:
    for message_id, created, data in db.execute(_MESSAGES, (session_id, since)):
        yield message_id, created, object_in(data)


def _texts(db: sqlite3.Connection, message_id: str) -> list[Json]:
    """A message's text parts, less those that OpenCode added itself."""
    rows = db.execute("SELECT data FROM part WHERE message_id = ? ORDER BY id", (message_id,))
    parts = (object_in(data) for (data,) in rows)
    return [
        part
        for part in parts
        if part.get("type") == "text"
        and isinstance(part.get("text"), str)
        and not part.get("synthetic")
    ]


def find(db: sqlite3.Connection, session_id: str, letter: Letter, mark: Json) -> bool:
    """Whether the letter stands in the session as a prompt. If so, `mark` now points at it."""
    if "prompt" in mark:
        return True
    for message_id, created, message in _messages(db, session_id, mark.get("since", 0)):
        is_prompt = message.get("role") == "user"
        if is_prompt and any(part["text"] == letter.text for part in _texts(db, message_id)):
            mark.update(prompt=message_id, since=created)
            return True
    return False


def entered(target: Target, letter: Letter, mark: Json) -> list[Report]:
    """`find`, as a report. A database that cannot be read shows nothing."""
    with suppress(sqlite3.Error), read_only(database.path_in(target.home)) as db:
        if find(db, target.session_id, letter, mark):
            return [Report(Seen.IN_TRANSCRIPT)]
    return []


def _answers(db: sqlite3.Connection, session_id: str, mark: Json) -> Iterator[tuple[str, Json]]:
    """The model's steps since it was shown the letter. It answers queued prompts together."""
    prompts: list[object] = []
    for message_id, _, message in _messages(db, session_id, mark["since"]):
        if message.get("role") == "user" and (prompts or message_id == mark["prompt"]):
            prompts.append(message_id)
        elif message.get("parentID") in prompts and not message.get("summary"):
            yield message_id, message


def ending(db: sqlite3.Connection, session_id: str, mark: Json) -> Report | None:
    """How the turn that read a found letter ended, if its messages say so."""
    for message_id, step in _answers(db, session_id, mark):
        if not object_in(step.get("time")).get("completed"):
            continue
        if step.get("error"):
            cause = str(object_in(step["error"]).get("name", "an error"))[:80]
            detail = (
                "the turn was aborted"
                if cause == "MessageAbortedError"
                else f"the turn failed: {cause}"
            )
            return Report(Seen.TURN_FAILED, detail, _last_words(db, session_id, mark, message_id))
        if step.get("finish") and step["finish"] not in _GOES_ON:
            return Report(Seen.TURN_ENDED, last_words=_last_words(db, session_id, mark, message_id))
    return None


def stopped(db: sqlite3.Connection, session_id: str, mark: Json) -> Report:
    """The report for a turn that no longer runs, and left no ending."""
    if any(_answers(db, session_id, mark)):
        detail = "the turn stopped early: a permission was denied, or OpenCode ended"
    else:
        detail = "OpenCode stopped before the model read it; the next prompt will show it"
    return Report(Seen.TURN_FAILED, detail, _last_words(db, session_id, mark, None))


def _last_words(db: sqlite3.Connection, session_id: str, mark: Json, until: str | None) -> str:
    words = ""
    for message_id, _ in _answers(db, session_id, mark):
        words = "\n".join(part["text"] for part in _texts(db, message_id)).strip() or words
        if message_id == until:
            break
    return words


def prompts_since(db: sqlite3.Connection, session_id: str, since: float) -> Iterator[str]:
    """The texts of the prompts that the plugin did not deliver."""
    for message_id, _, message in _messages(db, session_id, since * 1000):
        if message.get("role") == "user":
            for part in _texts(db, message_id):
                if "axiowl" not in object_in(part.get("metadata")):
                    yield part["text"]
