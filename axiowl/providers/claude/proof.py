"""Following one letter through the transcript: queued, read, and the end of that turn.

The mark holds `pid` and `seat` (the process written to), `transcript` and `offset`, and after
a resume `mode`, the permission mode that the session had. The rest is this module's progress.
"""

import time
from collections.abc import Iterator
from pathlib import Path

from axiowl.model import Json
from axiowl.providers.claude import holds, records, transcripts
from axiowl.providers.edge import Letter, Report, Seen, Target
from axiowl.providers.plumbing import jsonl
from axiowl.providers.plumbing.fields import text_at, words_at
from axiowl.system import processes

_TURN_NEEDLES = (b'"assistant"', b'"turn_duration"', b'"turnOrigin"', b"[Request interrupted")
_LAST_WORDS = 2000
_FLUSH_SECONDS = 2  # the record changes at once, and the transcript a moment later
_ELSEWHERE_BYTES = 4 << 20


def observe(target: Target, letter: Letter, mark: Json) -> list[Report]:
    if "over" in mark:
        return []
    reports = _progress(target, letter, mark)
    if reports:
        holds.forget(letter.message_id)
    return reports


def _progress(target: Target, letter: Letter, mark: Json) -> list[Report]:
    root = target.home.path
    # The process is asked after first: whatever it wrote before it went is then in the file.
    exited = not processes.is_running(mark["pid"])
    record = records.of_process(root, mark["pid"])
    if record and record.seat != mark["seat"]:
        record = None
    reports = list(_read_on(target, letter, mark))
    if "over" in mark:
        return reports
    if mark.get("read"):
        return [*reports, *_end_without_a_row(record, target, mark)]
    if record and record.session_id != target.session_id:
        return [*reports, *_look_elsewhere(root, record, letter, mark)]
    if exited and not reports and mark.get("transcript") and holds.is_held(letter.message_id):
        return [_finish(mark, Seen.REFUSED, "the session closed while Claude Code held it")]
    return reports


def _read_on(target: Target, letter: Letter, mark: Json) -> Iterator[Report]:
    if not mark.get("transcript") or not Path(mark["transcript"]).exists():
        path = transcripts.locate(target.home.path, target.session_id, target.workspace)
        if path is None:
            return
        mark["transcript"] = str(path)
    needles = (letter.message_id.encode(), *_TURN_NEEDLES)
    for row in jsonl.new_rows(mark["transcript"], mark, *needles):
        if not mark.get("read"):
            yield from _arrival(row, letter, mark)
        elif not row.get("isSidechain") and (ending := _ending(row, mark)):
            yield ending
            return


def _arrival(row: Json, letter: Letter, mark: Json) -> Iterator[Report]:
    if row.get("type") == "queue-operation":
        if row.get("operation") == "enqueue" and _holds(text_at(row, "content"), letter):
            yield Report(Seen.ACCEPTED, "Claude Code queued it")
    elif _is_input(row, letter):
        mark["read"] = True
        yield Report(Seen.IN_TRANSCRIPT)
        before, now = mark.get("mode"), text_at(row, "permissionMode")
        if before and now and before != now:
            yield Report(
                Seen.DEGRADED, f"resuming reset its permission mode from {before} to {now}"
            )


def _is_input(row: Json, letter: Letter) -> bool:
    return transcripts.origin(row, "msg_id") == letter.message_id and _holds(
        words_at(row, "message", "content") or text_at(row, "attachment", "prompt"), letter
    )


def _holds(recorded: str, letter: Letter) -> bool:
    """Claude Code puts a backslash into any of its own tags that it finds in a message."""
    return letter.text.replace("<\\", "<") in recorded.replace("<\\", "<")


def _ending(row: Json, mark: Json) -> Report | None:
    kind = row.get("type")
    if kind == "assistant":
        mark["said"] = words_at(row, "message", "content")[-_LAST_WORDS:] or mark.get("said", "")
        mark["stopped"] = text_at(row, "message", "stop_reason") not in ("", "tool_use")
        if row.get("isApiErrorMessage"):
            return _finish(mark, Seen.TURN_FAILED, "the model's service answered with an error")
    elif kind == "system" and row.get("subtype") == "turn_duration":
        return _finish(mark, Seen.TURN_ENDED)
    elif kind == "user" and "origin" not in row:
        if words_at(row, "message", "content").startswith("[Request interrupted"):
            return _finish(mark, Seen.TURN_FAILED, "its user interrupted the turn")
    elif kind == "user" and "turnOrigin" in row and mark.get("stopped"):
        return _finish(mark, Seen.TURN_ENDED)  # the next one has begun
    return None


def _end_without_a_row(record: records.Record | None, target: Target, mark: Json) -> list[Report]:
    """A session without a window writes no row at the end of a turn, nor does a killed one."""
    here = record is not None and record.session_id == target.session_id
    if mark.get("stopped") and not (record and here and record.status != "idle"):
        return [_finish(mark, Seen.TURN_ENDED)]
    if here:
        mark.pop("left_at", None)
    elif time.time() - mark.setdefault("left_at", time.time()) > _FLUSH_SECONDS:
        return [_finish(mark, Seen.TURN_FAILED, "the session closed in the middle of the turn")]
    return []


def _finish(mark: Json, seen: Seen, detail: str = "") -> Report:
    mark["over"] = True
    return Report(seen, detail, mark.pop("said", ""))


def _look_elsewhere(root: Path, record: records.Record, letter: Letter, mark: Json) -> list[Report]:
    """A message that was queued behind a typed `/clear` is read in the new conversation."""
    path = transcripts.locate(root, record.session_id, record.workspace)
    if path is None:
        return []
    key = f"offset in {record.session_id}"
    mark.setdefault(key, max(0, jsonl.size_of(path) - _ELSEWHERE_BYTES))
    rows = jsonl.new_rows(path, mark, letter.message_id.encode(), key=key)
    if not any(_is_input(row, letter) for row in rows):
        return []
    where = f"Claude Code gave it to the conversation {record.session_id}, which took its place"
    return [_finish(mark, Seen.MISDELIVERED, where)]
