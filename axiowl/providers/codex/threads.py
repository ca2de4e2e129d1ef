"""Codex's own list of threads, and its queue of what they have yet to read."""

import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from axiowl.providers.codex.home import config, database
from axiowl.providers.edge import Home, Problem, Session
from axiowl.providers.plumbing import foreign_db, jsonl
from axiowl.providers.plumbing.fields import time_at

CLIENT_NAME = "axiowl"
_TERMINAL_CLIENTS = (None, "codex-tui", "codex_exec", "codex_cli_rs", CLIENT_NAME)
_NO_SANDBOX = ('"disabled"', '"external"', "danger-full-access", "external-sandbox")
_LONGEST_PROMPT_AS_TITLE = 80

_SELECT = f"""
    SELECT id, name, substr(title, 1, {_LONGEST_PROMPT_AS_TITLE + 1}), cwd, git_branch,
        rollout_path, updated_at_ms / 1000.0, archived, source, thread_source, originator,
        approval_mode, substr(sandbox_policy, 1, 32)
    FROM threads
"""


class Thread(NamedTuple):
    id: str
    name: str | None
    first_prompt: str
    cwd: str
    branch: str | None
    rollout: str
    updated_at: float | None
    archived: int
    source: str
    thread_source: str | None
    originator: str | None
    approval_mode: str
    sandbox: str  # the start of its policy, where the kind is named

    @property
    def is_subagent(self) -> bool:
        return self.thread_source == "subagent" or '"subagent"' in self.source

    @property
    def bypassed(self) -> bool:
        return _bypasses(self.sandbox, self.approval_mode)

    def session(self) -> Session:
        prompt = self.first_prompt
        is_short = len(prompt) <= _LONGEST_PROMPT_AS_TITLE and "\n" not in prompt
        return Session(
            provider_of(self.originator),
            self.id,
            self.name or (prompt if is_short else None) or None,
            self.cwd,
            self.branch,
            self.rollout,
            self.updated_at,
            retired=bool(self.archived) or self.is_subagent,
        )


def provider_of(originator: str | None) -> str:
    """A hint only: a server labels every thread with the name of its first client."""
    return "codex_cli" if originator in _TERMINAL_CLIENTS else "codex"


def _bypasses(sandbox: str, approval_mode: str) -> bool:
    """Outside a sandbox, only the `untrusted` policy still asks before ordinary commands."""
    return any(kind in sandbox for kind in _NO_SANDBOX) and "trusted" not in approval_mode


def bypassed_by_default(home: Home) -> bool | None:
    """For a thread that has stored no settings yet. Its command line cannot be seen."""
    settings = config(home.path)
    sandbox, approval_mode = settings.get("sandbox_mode"), settings.get("approval_policy")
    return _bypasses(str(sandbox), str(approval_mode)) or None


def _rows(home: Home, kind: str, query: str, values: Sequence[str] = ()) -> list[sqlite3.Row]:
    """Raises sqlite3.Error if the database is damaged, or laid out in a way not known here."""
    path = database(home, kind)
    if path is None:
        return []
    with foreign_db.read_only(path) as db:
        return db.execute(query, values).fetchall()


def find_all(home: Home, ids: Sequence[str]) -> dict[str, Thread]:
    rows = _rows(home, "state", f"{_SELECT} WHERE id IN ({','.join('?' * len(ids))})", ids)
    return {row[0]: Thread(*row) for row in rows}


def find(home: Home, thread_id: str) -> Thread | None:
    return find_all(home, [thread_id]).get(thread_id)


def unreadable(home: Home, error: sqlite3.Error) -> Problem:
    where = database(home, "state") or home.path
    return Problem(str(where), f"Codex's list of threads cannot be read: {error}")


def stored(home: Home, since: float) -> Iterator[Session | Problem]:
    if (path := database(home, "state")) is None:
        return
    renamed = _renamed_since(home, since) if since else set()
    where = f"WHERE updated_at_ms >= {since * 1000:f} OR changed(id, rollout_path)" if since else ""
    try:
        with foreign_db.read_only(path) as db:
            db.create_function(
                "changed", 2, lambda id_, file: id_ in renamed or _moved(file, since)
            )
            yield from (Thread(*row).session() for row in db.execute(f"{_SELECT} {where}"))
    except sqlite3.Error as error:
        yield unreadable(home, error)


def _renamed_since(home: Home, since: float) -> set[str]:
    """Naming a thread leaves its own time alone, but adds a line to this index."""
    renamed = set()
    for row in jsonl.rows_backwards(home.path / "session_index.jsonl"):
        if 0 < time_at(row, "updated_at") < since:
            break
        renamed.add(str(row.get("id")))
    return renamed


def _moved(rollout: str, since: float) -> bool:
    """Archiving, or copying from another machine, shows only on the rollout file."""
    try:
        found = os.stat(rollout)  # noqa: PTH116 (making a Path would double a rescan)
        return jsonl.changed_at(found) >= since
    except (OSError, ValueError):
        return False


def queued_item(home: Home, thread_id: str, message_id: str) -> str | None:
    """Codex's id for the message, while that waits in the thread's queue."""
    query = "SELECT id FROM queued_items WHERE thread_id = ? AND instr(payload_json, ?)"
    # With its quotes, the id cannot match the text of another message that cites it.
    rows = _rows(home, "queue", query, (thread_id, json.dumps(message_id)))
    return str(rows[0][0]) if rows else None
