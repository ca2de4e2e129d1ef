"""What a session's `events.jsonl` proves about a letter, and about its user."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from axiowl.model import Json
from axiowl.providers.edge import Report, Seen
from axiowl.providers.plumbing import jsonl
from axiowl.providers.plumbing.fields import time_at
from axiowl.providers.plumbing.recognising import is_letter

_PROMPT = b'"user.message"'
_TURN = (_PROMPT, b'"assistant.message"', b'"assistant.turn_end"', b'"abort"', b'"session.')
_APPROVALS = (b'"session.permissions_changed"', b'"session.start"', b'"session.resume"')
_LONGEST_LAST_WORDS = 4000
_CUT_SHORT = {
    "abort": "the turn was aborted",
    "session.shutdown": "Copilot ended during the turn",
    "session.resume": "Copilot ended during the turn",
}


def _events(rows: Iterable[Json]) -> Iterator[tuple[str, Json, Json]]:
    """The type, data and row of each event of the session itself, not of its sub-agents."""
    for row in rows:
        kind, data = row.get("type"), row.get("data")
        if isinstance(kind, str) and isinstance(data, dict) and not row.get("agentId"):
            yield kind, data, row


def follow(path: str | Path, text: str, mark: Json) -> list[Report]:
    """What the events after `mark["offset"]` show of the prompt `text`. Advances `mark`."""
    if "ending" not in mark:
        for kind, data, _ in _events(jsonl.new_rows(path, mark, *_TURN)):
            if not mark.get("entered"):
                content = data.get("content") if kind == "user.message" else None
                mark["entered"] = isinstance(content, str) and content.strip() == text.strip()
                if kind == "user.message" and data.get("delivery") == "idle":
                    mark["queue_emptied"] = True
            elif (ending := _ending(kind, data, mark)) is not None:
                mark["ending"] = ending
                break
    if not mark.get("entered"):
        return []
    if "ending" not in mark:
        return [Report(Seen.IN_TRANSCRIPT)]
    seen = Seen.TURN_FAILED if mark["ending"] else Seen.TURN_ENDED
    return [Report(Seen.IN_TRANSCRIPT), Report(seen, mark["ending"], mark.get("words", ""))]


def _ending(kind: str, data: Json, mark: Json) -> str | None:
    """Why the turn failed; empty if it ended well, and None if it goes on."""
    if kind == "assistant.message":
        if isinstance(words := data.get("content"), str) and words.strip():
            mark["words"] = words[-_LONGEST_LAST_WORDS:]
        mark["answered"] = data.get("toolRequests", []) == []
    elif kind == "assistant.turn_end":  # it follows every model call
        return "" if mark.get("answered") else None
    elif kind == "user.message":  # one that steers joins the turn; any other begins the next
        return "" if data.get("delivery") in ("idle", "queued") else None
    elif kind == "session.error":
        return f"the turn failed: {str(data.get('errorType', 'unknown'))[:80]} error"
    return _CUT_SHORT.get(kind)


def prompted_since(path: str | Path, since: float) -> bool:
    for kind, data, row in _events(jsonl.rows_backwards(path, _PROMPT)):
        if kind != "user.message":
            continue
        if time_at(row, "timestamp") < since:
            break
        is_automatic = data.get("isAutopilotContinuation") or data.get("source") not in (
            None,
            "user",
        )
        if not is_automatic and not is_letter(str(data.get("content"))):
            return True
    return False


def awaits_approval(path: str | Path) -> bool:
    last = next(jsonl.rows_backwards(path, limit=1 << 20), {})
    return last.get("type") == "permission.requested"


def allows_everything(path: str | Path) -> bool | None:
    """Whether the latest run bypassed approvals; None if that was settled too far back to read."""
    return _allows_everything(path, jsonl.size_of(path))


@lru_cache(maxsize=64)
def _allows_everything(path: str | Path, _size: int) -> bool | None:
    for kind, data, _ in _events(jsonl.rows_backwards(path, *_APPROVALS, limit=16 << 20)):
        if kind == "session.permissions_changed":
            return data.get("allowAllPermissions") is True or data.get("mode") == "allow-all"
        if kind in ("session.start", "session.resume"):  # each run begins by asking
            return False
    return None
