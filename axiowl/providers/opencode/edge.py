"""Delivery to OpenCode: through the terminal that shows a session, or else `opencode run`."""

import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from axiowl.errors import AxiOwlError
from axiowl.model import Condition, Json, Waiting
from axiowl.providers.edge import (
    Caller,
    Edge,
    Events,
    Home,
    Letter,
    NotNow,
    Presence,
    Problem,
    Report,
    Route,
    Seen,
    Session,
    Target,
)
from axiowl.providers.opencode import database, resuming, transcript
from axiowl.providers.opencode.presence import survey
from axiowl.providers.plumbing import holder
from axiowl.providers.plumbing.commands import same_conversation
from axiowl.providers.plumbing.foreign_db import read_only
from axiowl.providers.plumbing.patience import wait_for
from axiowl.providers.plumbing.recognising import is_letter
from axiowl.providers.plumbing.warming import import_soon

TICKET_ARGUMENT = "_axiowl_ticket"

_CLOSED = Presence(
    Condition.CLOSED, "no OpenCode shows it; restart one that was opened before `axiowl install`"
)
_UNDOING = "an undo is pending, which a prompt would make permanent; `/redo`, or type a prompt"
_STORE_SECONDS = 20
_STALL_SECONDS = 5  # a session is idle for a moment between storing a prompt and starting on it


class OpenCodeEdge(Edge):
    program = database.PROGRAM
    variables = (
        "XDG_DATA_HOME",
        "XDG_CONFIG_HOME",
        "XDG_STATE_HOME",
        "XDG_CACHE_HOME",
        "OPENCODE_DB",
        "OPENCODE_CONFIG",
        "OPENCODE_CONFIG_DIR",
    )
    resumable = True

    def home_path(self, env: Mapping[str, str]) -> Path:
        return database.xdg_folder(env, "XDG_DATA_HOME", ".local/share")

    def stored(self, home: Home, since: float) -> Iterator[Session | Problem]:
        path = database.path_in(home)
        if path.exists():
            try:
                with read_only(path) as db:
                    yield from database.sessions(db, since)
            except sqlite3.Error as error:
                yield Problem(str(path), str(error))

    def live(self, home: Home) -> Iterator[Session | Problem]:
        path = database.path_in(home)
        if not path.exists():
            return
        found = survey()
        if found.trouble:
            yield Problem("the OpenCode plugin", found.trouble)
        try:
            with read_only(path) as db:
                for session_id, presence in found.presences.items():
                    row = database.row_of(db, session_id)  # none if it is another home's
                    if row and not (session := database.as_session(row)).retired:
                        if row["undoing"]:
                            presence = presence._replace(
                                detail=_UNDOING, waiting=Waiting.SESSION_NOT_READY
                            )
                        yield session._replace(presence=presence)
        except sqlite3.Error as error:
            yield Problem(str(path), str(error))

    def look(self, target: Target) -> Presence:
        otherwise = _CLOSED
        for found in self.live(target.home):
            if isinstance(found, Problem):
                otherwise = Presence(Condition.UNKNOWN, found.cause, Waiting.SESSION_NOT_READY)
            elif found.session_id == target.session_id and found.presence:
                return found.presence
        return otherwise

    def serve(self, events: Events) -> None:
        import_soon("axiowl.providers.plumbing.bridge.client")

    @contextmanager
    def route(self, target: Target, presence: Presence) -> Iterator[Route]:
        workspace, settings, mark = _before_a_prompt(target)
        if presence.handle is None:
            env = self.child_env(target.home)
            with resuming.route(target, env, workspace, settings, mark) as resumed:
                yield resumed
            return
        from axiowl.providers.plumbing.bridge import client

        address = presence.handle
        with client.route(
            address, target.session_id, "opencode_plugin", mark, settings=settings
        ) as bare:
            yield replace(
                bare, write=lambda letter: _read_back(bare.write(letter), target, letter, mark)
            )

    def observe(self, target: Target, letter: Letter, mark: Json) -> Sequence[Report]:
        with suppress(sqlite3.Error), read_only(database.path_in(target.home)) as db:
            if not transcript.find(db, target.session_id, letter, mark):
                return ()
            ending = transcript.ending(db, target.session_id, mark)
            if not ending and self._has_stalled(target, mark):
                ending = transcript.ending(db, target.session_id, mark)  # it may have just ended
                ending = ending or transcript.stopped(db, target.session_id, mark)
            if ending and "run" in mark:
                holder.Run(mark["run"]).discard()
            return [Report(Seen.IN_TRANSCRIPT), *filter(None, [ending])]
        return ()

    def _has_stalled(self, target: Target, mark: Json) -> bool:
        if self.look(target).condition in (Condition.BUSY, Condition.BLOCKED, Condition.UNKNOWN):
            mark.pop("idle_since", None)
            return False
        return bool(time.time() - mark.setdefault("idle_since", time.time()) > _STALL_SECONDS)

    def prompted_since(self, target: Target, since: float) -> bool:
        with suppress(sqlite3.Error), read_only(database.path_in(target.home)) as db:
            return not all(map(is_letter, transcript.prompts_since(db, target.session_id, since)))
        return False

    def identify(self, caller: Caller) -> str | None:
        from axiowl.providers.opencode.identity import session_behind

        ticket = caller.arguments.get(TICKET_ARGUMENT)
        return session_behind(caller, ticket) if isinstance(ticket, str) else None

    def create(self, home: Home, name: str, workspace: Path) -> Session:
        from axiowl.providers.opencode import api

        session_id = api.entitle(home.require(self.program), self.child_env(home), workspace, name)
        return _confirmed(home, session_id, name)

    def rename(self, target: Target, name: str) -> None:
        from axiowl.providers.opencode import api
        from axiowl.providers.plumbing.bridge import client

        if address := self.look(target).handle:
            client.call(address, "rename", client.Done, session=target.session_id, name=name)
        else:
            home, workspace = target.home, Path(target.workspace or target.home.path)
            api.entitle(
                home.require(self.program), self.child_env(home), workspace, name, target.session_id
            )
        _confirmed(target.home, target.session_id, name)

    def open_command(self, target: Target, args: Sequence[str]) -> list[str]:
        own = same_conversation(
            args,
            target.session_id,
            selectors=("--session", "-s"),
            switches=("--continue", "-c", "--fork"),
        )
        return [target.home.require(self.program), "--session", target.session_id, *own]


def _before_a_prompt(target: Target) -> tuple[str, Json, Json]:
    """The session's directory, the settings that it must keep, and a mark."""
    try:
        with read_only(database.path_in(target.home)) as db:
            row = database.row_of(db, target.session_id)
            settings = database.settings_of(db, target.session_id)
            mark = {"since": database.newest_message_time(db, target.session_id)}
    except sqlite3.Error as error:
        raise NotNow(f"OpenCode's database cannot be read: {error}") from None
    if row is None or database.as_session(row).retired:
        raise AxiOwlError("OpenCode has deleted or archived the session", "Send to another one.")
    if row["undoing"]:
        raise NotNow(_UNDOING)
    if settings is None:
        raise AxiOwlError(
            "the session's agent and model cannot be read, and a prompt would reset them",
            "Run `axiowl doctor` to compare OpenCode's version with the tested one.",
        )
    return row["directory"], settings, mark


def _read_back(
    said: Sequence[Report], target: Target, letter: Letter, mark: Json
) -> Sequence[Report]:
    """OpenCode answers before it stores a prompt, so the next one could overtake this one."""
    if said[0].seen is not Seen.UNVERIFIED:
        return said
    return wait_for(lambda: transcript.entered(target, letter, mark), _STORE_SECONDS) or said


def _confirmed(home: Home, session_id: str, title: str) -> Session:
    with suppress(sqlite3.Error), read_only(database.path_in(home)) as db:
        if (row := database.row_of(db, session_id)) and row["title"] == title:
            return database.as_session(row)
    raise AxiOwlError(
        f"OpenCode's database does not show that title on {session_id}", "Run `axiowl doctor`."
    )
