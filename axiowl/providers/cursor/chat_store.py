"""The CLI's chats: `<config>/chats/<md5 of the directory>/<id>/store.db`."""

import hashlib
import json
import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from axiowl.model import Json
from axiowl.providers.cursor import places
from axiowl.providers.plumbing import wal_db
from axiowl.providers.plumbing.fields import text_at, time_at
from axiowl.providers.plumbing.recognising import is_session_id


class Chat(NamedTuple):
    id: str
    store: Path
    title: str | None
    workspace: str | None
    created_at: float | None
    active_at: float | None
    is_subagent: bool
    history_tip: object  # changes with every message

    @property
    def config_dir(self) -> Path:
        return self.store.parents[3]

    def is_found_from(self, directory: str) -> bool:
        """Whether `--resume` finds it there. Anywhere else it starts an empty chat, silently."""
        # A process's directory has its links resolved, except on Windows.
        as_seen = os.path.normpath if sys.platform == "win32" else os.path.realpath
        return _folder_of(as_seen(directory)) == self.store.parents[1].name


def _folder_of(workspace: str) -> str:
    return hashlib.md5(os.fsencode(workspace), usedforsecurity=False).hexdigest()


def _folders(parent: str | Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(parent) as entries:
            return [entry for entry in entries if entry.is_dir()]
    except (FileNotFoundError, NotADirectoryError):
        return []


def _workspace_folders(env: Mapping[str, str]) -> Iterator[str]:
    for config in places.cli_config_dirs(env):
        yield from (folder.path for folder in _folders(config / "chats"))


def all_stores(env: Mapping[str, str]) -> dict[str, list[str]]:
    """Every chat's possible stores, by id. Paths are strings because there are thousands."""
    stores: dict[str, list[str]] = {}
    for folder in _workspace_folders(env):
        for chat in _folders(folder):
            if is_session_id(chat.name):
                stores.setdefault(chat.name, []).append(f"{chat.path}{os.sep}store.db")
    return stores


def stores_of(env: Mapping[str, str], chat_id: str) -> list[str]:
    if not is_session_id(chat_id):
        return []
    return [str(Path(folder, chat_id, "store.db")) for folder in _workspace_folders(env)]


def original(stores: list[str]) -> Chat | None:
    """The chat itself: resuming it from another directory leaves a younger store with its id."""
    chats = [_read(store) for store in map(Path, stores) if store.exists()]
    return min(chats, key=lambda chat: chat.created_at or 0, default=None)


def find(env: Mapping[str, str], chat_id: str) -> Chat | None:
    return original(stores_of(env, chat_id))


def _read(store: Path) -> Chat:
    """Raises sqlite3.Error, OSError or ValueError. None of them quotes the row: it holds a key."""
    with wal_db.unseen(store) as db:
        row = db.execute("SELECT CAST(value AS TEXT) FROM meta WHERE key = '0'").fetchone()
    inner = _object(bytes.fromhex(row[0] or "")) if row else {}
    beside = store.with_name("meta.json")
    outer = _object(beside.read_bytes()) if beside.exists() else {}
    name = text_at(inner, "name")
    return Chat(
        store.parent.name,
        store,
        title=None if name in ("", "New Agent") else name,
        workspace=text_at(outer, "cwd") or None,
        created_at=time_at(outer, "createdAtMs") or time_at(inner, "createdAt") or None,
        active_at=time_at(outer, "updatedAtMs") or None,
        is_subagent=bool(outer.get("isSubagent") or inner.get("subagentInfo")),
        history_tip=inner.get("latestRootBlobId"),
    )


def _object(data: bytes) -> Json:
    if not isinstance(found := json.loads(data), dict):
        raise ValueError("its metadata is not a JSON object")
    return found
