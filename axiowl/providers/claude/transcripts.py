"""Finding transcripts, and reading what they say about their session."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from axiowl.model import Json
from axiowl.providers.claude.home import PROVIDER
from axiowl.providers.edge import Problem, Session
from axiowl.providers.plumbing import jsonl
from axiowl.providers.plumbing.fields import text_at, time_at
from axiowl.providers.plumbing.recognising import is_session_id

_FILE_NAME = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\.jsonl")
_TAIL_BYTES = 128 * 1024  # Claude Code repeats a session's title near the end of its file
_TITLE_LENGTH = 60


def locate(root: Path, session_id: str, workspace: str | None) -> Path | None:
    """The session's transcript. It has none until its first message."""
    if not is_session_id(session_id):
        return None
    name = f"{session_id}.jsonl"
    usual = root / "projects" / re.sub(r"[^a-zA-Z0-9]", "-", workspace or "")[:200] / name
    return usual if usual.exists() else next(root.glob(f"projects/*/{name}"), None)


def stored(root: Path, since: float) -> Iterator[Session | Problem]:
    """Sub-agents' transcripts lie a level deeper, so they are never found."""
    for project in root.glob("projects/*/"):
        try:
            with os.scandir(project) as entries:
                files = [entry for entry in entries if _FILE_NAME.fullmatch(entry.name)]
        except OSError as error:
            yield Problem(str(project), str(error.strerror))
            continue
        for file in files:
            try:
                if jsonl.changed_at(file.stat()) >= since and (found := describe(Path(file))):
                    yield found
            except FileNotFoundError:
                continue
            except (OSError, ValueError) as error:
                yield Problem(file.path, str(error))


def describe(path: Path) -> Session | None:
    """None until it holds a conversation. Raises ValueError if it is no transcript."""
    first = next((row for row in jsonl.new_rows(path, {}, b'"cwd"') if text_at(row, "cwd")), None)
    if first is None:
        if jsonl.size_of(path) and not any(jsonl.rows_backwards(path)):
            raise ValueError("no line of it can be read")
        return None
    branch = _latest(path, "gitBranch", _TAIL_BYTES)
    return Session(
        PROVIDER,
        path.stem,
        title=custom_title(path) or _latest(path, "aiTitle", _TAIL_BYTES) or _opening(first),
        workspace=first["cwd"],  # later rows follow the shell's `cd`
        branch=None if branch == "HEAD" else branch,
        transcript=str(path),
        active_at=path.stat().st_mtime,
    )


def _opening(row: Json) -> str | None:
    """The start of the first prompt: unlike the last one, it makes a title that stays."""
    prompt = text_at(row, "message", "content") if _is_typed(row) else ""
    return " ".join(prompt[:1000].split())[:_TITLE_LENGTH].strip() or None


def custom_title(path: Path) -> str | None:
    return _latest(path, "customTitle", _TAIL_BYTES)


def permission_mode(path: Path) -> str | None:
    return _latest(path, "permissionMode", 64 << 20)


def _latest(path: Path, key: str, limit: int) -> str | None:
    rows = jsonl.rows_backwards(path, f'"{key}"'.encode(), limit=limit)
    return next(filter(None, (text_at(row, key) for row in rows)), None)


def began_at(path: Path) -> float:
    """When the conversation's first row was written, or 0 if it has none."""
    times = (time_at(row, "timestamp") for row in jsonl.new_rows(path, {}, b'"timestamp"'))
    return next(filter(None, times), 0)


def origin(row: Json, key: str) -> str:
    """Where a row of input came from, whether it began a turn or joined one."""
    if row.get("isSidechain"):
        return ""
    if row.get("type") == "user":
        return text_at(row, "origin", key)
    joined = text_at(row, "attachment", "type") == "queued_command"
    return text_at(row, "attachment", "origin", key) if joined else ""


def _is_typed(row: Json) -> bool:
    return origin(row, "kind") == "human"


def typed_since(path: Path, since: float) -> bool:
    last = next(filter(_is_typed, jsonl.rows_backwards(path, b'"human"', limit=1 << 20)), None)
    return time_at(last, "timestamp") > since
