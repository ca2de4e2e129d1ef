"""Finding the chats that VS Code has stored."""

import base64
import json
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from axiowl.providers.edge import Problem
from axiowl.providers.plumbing import foreign_db
from axiowl.providers.plumbing.fields import dig, items_at, object_in_file, text_at
from axiowl.providers.plumbing.folders import path_of

_SUFFIXES = (".json", ".jsonl")  # where a chat has both, the later one is current
_LOCAL_CHAT = "vscode-chat-session://local/"


def chat_folders(user: Path) -> Iterator[Path | Problem]:
    """Where each workspace's chats would be, and those of windows with no folder."""
    yield user / "globalStorage" / "emptyWindowChatSessions"
    try:
        workspaces = sorted((user / "workspaceStorage").iterdir())
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError as error:
        yield Problem(str(user / "workspaceStorage"), str(error))
        return
    yield from (workspace / "chatSessions" for workspace in workspaces)


def chat_files(folder: Path) -> dict[str, os.DirEntry[str]]:
    """Each chat's file, by session id. Raises OSError if the folder cannot be read."""
    try:
        with os.scandir(folder) as listing:
            entries = list(listing)
    except (FileNotFoundError, NotADirectoryError):
        return {}
    return {
        entry.name.removesuffix(suffix): entry
        for suffix in _SUFFIXES
        for entry in entries
        if entry.name.endswith(suffix)
    }


def chat_file(folder: Path, session_id: str) -> Path | None:
    if Path(session_id).name != session_id:
        return None
    files = (folder / f"{session_id}{suffix}" for suffix in reversed(_SUFFIXES))
    return next(filter(os.path.isfile, files), None)


def state_database(folder: Path) -> Path:
    """Where the desktop keeps the rest of that workspace's state. A browser keeps its own."""
    return folder.parent / "state.vscdb"


def archived(folder: Path) -> set[str]:
    """The ids of the chats that the user has archived. Raises ValueError if they cannot be read."""
    if not state_database(folder).exists():
        return set()
    query = "SELECT value FROM ItemTable WHERE key = 'agentSessions.state.cache'"
    try:
        with foreign_db.read_only(state_database(folder)) as database:
            (states,) = database.execute(query).fetchone() or ("[]",)
        uris = [text_at(s, "resource") for s in items_at(json.loads(states)) if dig(s, "archived")]
    except (sqlite3.Error, TypeError, RecursionError) as error:
        raise ValueError(str(error)) from None
    encoded = (uri.removeprefix(_LOCAL_CHAT) for uri in uris if uri.startswith(_LOCAL_CHAT))
    return {base64.urlsafe_b64decode(f"{name}==").decode() for name in encoded}


def workspace_of(folder: Path) -> str | None:
    """The folder that these chats are about; for a `.code-workspace`, the one that holds it."""
    # code-server writes none; an open window tells instead.
    described = object_in_file(folder.parent / "workspace.json")
    uri = text_at(described, "folder") or text_at(described, "workspace").rpartition("/")[0]
    return path_of(uri) or None
