"""OpenCode's database, read-only: its sessions, and the settings that each one runs with."""

import sqlite3
from collections.abc import Iterator, Mapping
from pathlib import Path

from axiowl.model import Json
from axiowl.providers.edge import Home, Session
from axiowl.providers.plumbing.fields import object_in, time_at
from axiowl.providers.plumbing.user_home import user_home

PROVIDER = "opencode_cli"
FAMILY = PROGRAM = "opencode"

_SESSIONS = (
    "SELECT id, title, directory, time_updated, time_archived, parent_id,"
    " revert IS NOT NULL AS undoing FROM session"
)
_UNTITLED = "New session - "


def xdg_folder(env: Mapping[str, str], variable: str, default: str) -> Path:
    """OpenCode follows the XDG layout on every platform."""
    return Path(env.get(variable) or user_home(env) / default) / "opencode"


def path_in(home: Home) -> Path:
    return home.path / (home.env.get("OPENCODE_DB") or "opencode.db")


def sessions(db: sqlite3.Connection, since: float) -> Iterator[Session]:
    changed = " WHERE time_updated >= :since OR time_archived >= :since"
    return map(as_session, db.execute(_SESSIONS + changed, {"since": since * 1000}))


def row_of(db: sqlite3.Connection, session_id: str) -> sqlite3.Row | None:
    row: sqlite3.Row | None = db.execute(f"{_SESSIONS} WHERE id = ?", (session_id,)).fetchone()
    return row


def as_session(row: sqlite3.Row) -> Session:
    title = str(row["title"])
    return Session(
        PROVIDER,
        str(row["id"]),
        title=None if title.startswith(_UNTITLED) else title,
        workspace=str(row["directory"]),
        active_at=time_at(row, "time_updated") or None,
        retired=bool(row["time_archived"] or row["parent_id"]),
    )


def settings_of(db: sqlite3.Connection, session_id: str) -> Json | None:
    """The agent, model and variant of the last prompt, spelled as a new prompt takes them.

    A prompt without them would reset them. Empty for a session that has had no prompt, and
    None if it has had one that cannot be understood.
    """
    newest_first = (
        "SELECT data FROM message WHERE session_id = ? ORDER BY time_created DESC, id DESC"
    )
    for (data,) in db.execute(newest_first, (session_id,)):
        message = object_in(data)
        if message.get("role") == "assistant":
            continue
        model = object_in(message.get("model"))
        ids = {key: model.get(key) for key in ("providerID", "modelID")}
        variant = model.get("variant") or "default"
        if not all(
            isinstance(value, str) for value in (message.get("agent"), variant, *ids.values())
        ):
            return None
        return {"agent": message["agent"], "model": ids, "variant": variant}
    return {}


def newest_message_time(db: sqlite3.Connection, session_id: str) -> int:
    newest = "SELECT max(time_created) FROM message WHERE session_id = ?"
    return int(db.execute(newest, (session_id,)).fetchone()[0] or 0)
