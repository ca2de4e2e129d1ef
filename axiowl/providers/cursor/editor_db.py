"""The editor's `state.vscdb`. It grows to gigabytes, so it is only ever read by key."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from axiowl.model import Json
from axiowl.providers.plumbing.fields import items_at, object_in, text_at, time_at
from axiowl.providers.plumbing.folders import usual_spelling
from axiowl.providers.plumbing.history import Kind, Step

_USER, _ASSISTANT = 1, 2
_MAX_NESTING = 16


class Header(NamedTuple):
    id: str
    title: str | None
    workspace: str | None
    active_at: float | None
    retired: bool


class Conversation(NamedTuple):
    status: object
    bubbles: list[str]  # their ids, oldest first


def path_in(editor_dir: Path) -> Path:
    return editor_dir / "globalStorage" / "state.vscdb"


def _value(db: sqlite3.Connection, key: str, table: str = "cursorDiskKV") -> Json:
    row = db.execute(f"SELECT value FROM {table} WHERE key = ?", (key,)).fetchone()
    return object_in(row[0]) if row else {}


def _header_rows(db: sqlite3.Connection, where: str, *values: object) -> Iterator[Json]:
    """Rows of the newest layout that match `where`, or every row of the layout before it."""
    if db.execute("SELECT 1 FROM sqlite_master WHERE name = 'composerHeaders'").fetchone():
        columns = "composerId, lastUpdatedAt, createdAt, isArchived, isSubagent, value"
        for row in db.execute(f"SELECT {columns} FROM composerHeaders WHERE {where}", values):
            yield object_in(row["value"]) | {k: v for k, v in dict(row).items() if v is not None}
        return
    listed = _value(db, "composer.composerHeaders", "ItemTable").get("allComposers")
    if not isinstance(listed, list):
        raise sqlite3.DatabaseError("it has no list of chats in a layout that AxiOwl knows")
    yield from (row for row in listed if isinstance(row, dict))


def _header(db: sqlite3.Connection, row: Json) -> Header:
    chat_id, title = str(row.get("composerId", "")), text_at(row, "name") or None
    retired = any((_parent_of(row), *map(row.get, ("isArchived", "isSubagent", "isDraft"))))
    if not retired and not title:  # a draft has no name yet, so only these need the large value
        retired = bool(_value(db, f"composerData:{chat_id}").get("isDraft"))
    workspace = usual_spelling(text_at(row, "workspaceIdentifier", "uri", "fsPath")) or None
    return Header(chat_id, title, workspace, _active_at(row), retired)


def _parent_of(row: Json) -> str:
    """The chat that started this sub-agent."""
    return text_at(row, "subagentInfo", "parentComposerId")


def _active_at(row: Json) -> float | None:
    return time_at(row, "lastUpdatedAt") or time_at(row, "createdAt") or None


def headers(db: sqlite3.Connection, active_since: float = 0) -> Iterator[Header]:
    recent = "coalesce(lastUpdatedAt, createdAt, 0) >= ?"
    for row in _header_rows(db, recent, active_since * 1000):
        if row.get("composerId") and (_active_at(row) or 0) >= active_since:
            yield _header(db, row)


def root_of(db: sqlite3.Connection, chat_id: str) -> str:
    for _ in range(_MAX_NESTING):
        rows = _header_rows(db, "composerId = ?", chat_id)
        row = next((row for row in rows if row.get("composerId") == chat_id), {})
        if not (parent := _parent_of(row)):
            break
        chat_id = parent
    return chat_id


def conversation(db: sqlite3.Connection, chat_id: str) -> Conversation:
    data = _value(db, f"composerData:{chat_id}")
    listed = items_at(data, "fullConversationHeadersOnly")
    return Conversation(data.get("status"), [text_at(bubble, "bubbleId") for bubble in listed])


def steps(db: sqlite3.Connection, chat_id: str, chat: Conversation, last: int) -> Iterator[Step]:
    """Its `last` bubbles, newest first."""
    turn_over = chat.status == "completed"
    for bubble_id in reversed(chat.bubbles[-last:]):
        bubble = _value(db, f"bubbleId:{chat_id}:{bubble_id}")
        kind, text = bubble.get("type"), text_at(bubble, "text")
        if kind == _USER:
            yield Step(Kind.INPUT, text)
        elif kind == _ASSISTANT:
            if turn_over:
                yield Step(Kind.END)
            yield Step(Kind.WORDS, text)
        turn_over = kind == _USER
