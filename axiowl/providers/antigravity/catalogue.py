"""The conversations in one data directory, and what its side files say of them."""

import codecs
import json
import os
import re
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path

from axiowl.model import Json
from axiowl.providers.antigravity import places
from axiowl.providers.edge import Problem, Session
from axiowl.providers.plumbing import jsonl, wal_db
from axiowl.providers.plumbing.folders import path_of
from axiowl.providers.plumbing.recognising import is_session_id

SUMMARIES = "conversation_summaries.db"

_COLUMNS = ("conversation_id", "title", "workspace_uris", "parent_conversation_id")
_TITLE = re.compile(rb'(?:^|\s)title:\s*"((?:[^"\\]|\\.)*)"')
_ARCHIVED = re.compile(rb"(?:^|\s)archived:\s*true")
_FEW = 100  # more ids than this, and the whole table is read
_MAX_NESTING = 16


def _names(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)  # noqa: PTH208 (there are thousands)
    except (FileNotFoundError, NotADirectoryError):
        return []


def ids_in(folder: Path, suffix: str) -> list[str]:
    stems = (name.removesuffix(suffix) for name in _names(folder) if name.endswith(suffix))
    return list(filter(is_session_id, stems))


def last_change(data: Path, conversation_id: str) -> float:
    return wal_db.last_change(f"{data}/conversations/{conversation_id}.db")


def stored(provider: str, data: Path, since: float) -> Iterator[Session | Problem]:
    """The files decide what exists: the summaries also list deleted conversations."""
    ids = ids_in(data / "conversations", ".db")
    if not since:
        for old in set(ids_in(data / "conversations", ".pb")).difference(ids):
            yield Session(provider, old, no_route="stored in an old format; open it once")
    elif wal_db.last_change(data / SUMMARIES) < since:
        notes = data / "annotations"
        renamed = {
            id_
            for id_ in ids_in(notes, ".pbtxt")
            if jsonl.changed_at((notes / f"{id_}.pbtxt").stat()) >= since
        }
        ids = [id_ for id_ in ids if id_ in renamed or last_change(data, id_) >= since]
    yield from described(provider, data, ids)


def described(provider: str, data: Path, ids: Sequence[str]) -> Iterator[Session | Problem]:
    if not ids:
        return
    try:
        summaries = _summaries(data, ids)
    except (sqlite3.Error, OSError) as error:
        # Without them a sub-agent would pass for a conversation, and get a row for good.
        yield Problem(str(data / SUMMARIES), str(error))
        return
    typed_in = _workspaces_in_history(data)
    for id_ in ids:
        summary, path = summaries.get(id_, {}), places.transcript(data, id_)
        try:
            title, archived = _annotation(data / f"annotations/{id_}.pbtxt")
            active_at = (path if path.exists() else places.database(data, id_)).stat().st_mtime
        except (OSError, ValueError) as error:
            yield Problem(str(places.database(data, id_)), str(error))
            continue
        yield Session(
            provider,
            id_,
            title=title or str(summary.get("title") or "") or None,
            workspace=_first_folder(summary.get("workspace_uris")) or typed_in.get(id_),
            transcript=str(path),
            active_at=active_at,
            retired=archived or bool(summary.get("parent_conversation_id")),
        )


def root_of(data: Path, conversation_id: str) -> str:
    """Raises sqlite3.Error or OSError if the summaries cannot be read."""
    for _ in range(_MAX_NESTING):
        summary = _summaries(data, [conversation_id]).get(conversation_id, {})
        if not summary.get("parent_conversation_id"):
            break
        conversation_id = str(summary["parent_conversation_id"])
    return conversation_id


def _summaries(data: Path, ids: Sequence[str]) -> dict[str, Json]:
    """The table is private, so only its id is required. The IDE and older CLIs write none."""
    if not (data / SUMMARIES).exists():
        return {}
    with wal_db.unseen(data / SUMMARIES) as db:
        present = {row["name"] for row in db.execute("PRAGMA table_info(conversation_summaries)")}
        if "conversation_id" not in present:
            raise sqlite3.DatabaseError("it lists conversations in no layout that AxiOwl knows")
        columns = ", ".join(column for column in _COLUMNS if column in present)
        only = ids if len(ids) <= _FEW else ()
        where = f"WHERE conversation_id IN ({','.join('?' * len(only))})" if only else ""
        rows = db.execute(f"SELECT {columns} FROM conversation_summaries {where}", only)
        return {row["conversation_id"]: dict(row) for row in rows}


def _annotation(path: Path) -> tuple[str | None, bool]:
    """The title that the user gave, and whether they archived it."""
    try:
        text = path.read_bytes()
    except FileNotFoundError:
        return None, False
    match = _TITLE.search(text)
    title = codecs.escape_decode(match[1])[0].decode(errors="replace") if match else None
    return title, bool(_ARCHIVED.search(_TITLE.sub(b"", text)))


def _first_folder(uris: object) -> str | None:
    try:
        listed = json.loads(str(uris))
    except ValueError:
        return None
    local = (u for u in listed if str(u).startswith("file://")) if isinstance(listed, list) else ()
    return next(map(path_of, local), None)


def _workspaces_in_history(data: Path) -> dict[str, str]:
    """`agy` leaves the workspace out of a summary in a folder that is not trusted."""
    rows = jsonl.rows_backwards(data / "history.jsonl", b'"conversationId"', limit=1 << 20)
    pairs = ((row.get("conversationId"), row.get("workspace")) for row in rows)
    return {id_: at for id_, at in pairs if isinstance(id_, str) and isinstance(at, str)}
