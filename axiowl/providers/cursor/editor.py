"""`cursor`: the Desktop Bridge where the editor has one, else the stop hook."""

import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path

from axiowl.model import Condition, Json
from axiowl.providers.cursor import bridge_files, editor_db, notes, places, transcript
from axiowl.providers.cursor.editor_db import Header
from axiowl.providers.edge import (
    CLOSED,
    Caller,
    Edge,
    Home,
    Letter,
    Presence,
    Problem,
    Report,
    Route,
    Seen,
    Session,
    Target,
)
from axiowl.providers.plumbing import history, hook_notes, wal_db
from axiowl.providers.plumbing.pulling import RECENT_SECONDS, pulling
from axiowl.providers.plumbing.recognising import is_session_id
from axiowl.system.open_databases import opened_by

_UNREADABLE = (sqlite3.Error, OSError)
_BUBBLE_SLACK = 20  # restoring a checkpoint drops bubbles, so a letter may land before its mark


class EditorEdge(Edge):
    variables = places.VARIABLES

    def home_path(self, env: Mapping[str, str]) -> Path:
        return places.editor_dir(env)

    def stored(self, home: Home, since: float) -> Iterator[Session | Problem]:
        path = editor_db.path_in(home.path)
        if not path.exists() or wal_db.last_change(path) < since:
            return
        try:
            with wal_db.unseen(path) as db:  # left before yielding: a reader delays checkpoints
                headers = list(editor_db.headers(db))
        except _UNREADABLE as error:
            yield Problem(str(path), str(error))
            return
        yield from (_session(header) for header in headers if is_session_id(header.id))

    def live(self, home: Home) -> Iterator[Session | Problem]:
        path = editor_db.path_in(home.path)
        if not _is_running(home):
            return
        try:
            with wal_db.unseen(path) as db:
                recent = [
                    _session(header)._replace(presence=_presence(home, db, header.id))
                    for header in editor_db.headers(db, time.time() - RECENT_SECONDS)
                    if not header.retired and is_session_id(header.id)
                ]
        except _UNREADABLE as error:
            yield Problem(str(path), str(error))
            return
        yield from recent

    def look(self, target: Target) -> Presence:
        if not _is_running(target.home):
            return CLOSED
        try:
            with wal_db.unseen(editor_db.path_in(target.home.path)) as db:
                return _presence(target.home, db, target.session_id)
        except _UNREADABLE:  # neither route needs the database
            return _reaching(target.home, Condition.OPEN)

    def route(self, target: Target, presence: Presence) -> AbstractContextManager[Route]:
        from axiowl.providers.cursor import desktop_bridge

        bridges = bridge_files.running(target.home.env)
        route = desktop_bridge.route(bridges, target.session_id, self.mark(target))
        hook_notes.note_waking(target.session_id)
        return nullcontext(route)

    def mark(self, target: Target) -> Json:
        mark = history.mark_of(transcript.of(target))
        with suppress(*_UNREADABLE), wal_db.unseen(editor_db.path_in(target.home.path)) as db:
            mark["bubbles"] = len(editor_db.conversation(db, target.session_id).bubbles)
        return mark

    def observe(self, target: Target, letter: Letter, mark: Json) -> Sequence[Report]:
        # The database lags by up to half a minute, and not every chat has a transcript.
        reports = history.observe(transcript.of(target), transcript.steps, letter, mark)
        if reports and reports[-1].seen is not Seen.IN_TRANSCRIPT:
            return reports
        path = editor_db.path_in(target.home.path)
        if (changed := wal_db.last_change(path)) == mark.get("database"):
            return reports
        try:
            with wal_db.unseen(path) as db:
                chat = editor_db.conversation(db, target.session_id)
                last = max(len(chat.bubbles) - mark.get("bubbles", 0), 0) + _BUBBLE_SLACK
                steps = editor_db.steps(db, target.session_id, chat, last)
                reports = history.follow(steps, letter) or reports
        except _UNREADABLE:  # discovery reports it, and the next poll tries again
            return reports
        # A commit shows a moment after its file changes, so a fresh change is read again.
        mark["database"] = changed if time.time() - changed > 2 else None
        return reports

    def prompted_since(self, target: Target, since: float) -> bool:
        return notes.prompted_since(target.session_id, since)

    def identify(self, caller: Caller) -> str | None:
        chat_id = notes.claim_call(caller.tool, caller.arguments)
        if chat_id is None:
            return None
        path = editor_db.path_in(self.home_path(caller.env))
        with suppress(*_UNREADABLE), wal_db.unseen(path) as db:
            return editor_db.root_of(db, chat_id)
        return chat_id  # the hook's word stands


def _session(header: Header) -> Session:
    return Session(
        places.EDITOR,
        header.id,
        title=header.title,
        workspace=header.workspace,
        active_at=header.active_at,
        retired=header.retired,
    )


def _is_running(home: Home) -> bool:
    database = editor_db.path_in(home.path)
    return opened_by(database) is not None or bool(bridge_files.running(home.env))


def _presence(home: Home, db: sqlite3.Connection, chat_id: str) -> Presence:
    status = editor_db.conversation(db, chat_id).status
    if status == "generating":
        return _reaching(home, Condition.BUSY)
    return _reaching(home, Condition.IDLE if status == "completed" else Condition.OPEN)


def _reaching(home: Home, condition: Condition) -> Presence:
    if bridge_files.running(home.env):
        return Presence(condition)
    return pulling(condition, places.hooks_file(home.env), places.EDITOR)
