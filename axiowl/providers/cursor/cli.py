"""`cursor_cli`: the stop hook while a chat is open, a headless turn while it is closed."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

from axiowl.errors import AxiOwlError
from axiowl.model import Condition, Json, Waiting
from axiowl.providers.cursor import chat_store, launcher, notes, places, resuming, transcript
from axiowl.providers.cursor.chat_store import Chat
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
    Session,
    Target,
)
from axiowl.providers.plumbing import headless, history, holder, wal_db
from axiowl.providers.plumbing.commands import same_conversation
from axiowl.providers.plumbing.pulling import pulling, seated
from axiowl.providers.plumbing.recognising import is_session_id
from axiowl.system import processes
from axiowl.system.open_databases import opened_by

_UNREADABLE = (sqlite3.Error, OSError, ValueError)
_SILENT_TURN_SECONDS = 1800


class CliEdge(Edge):
    program = places.PROGRAM
    variables = places.VARIABLES
    resumable = True

    def home_path(self, env: Mapping[str, str]) -> Path:
        used = (config for config in places.cli_config_dirs(env) if (config / "chats").is_dir())
        return next(used, places.cli_config_dir(env))

    def stored(self, home: Home, since: float) -> Iterator[Session | Problem]:
        def changed(_: str, store: str) -> bool:
            return not since or wal_db.last_change(store) >= since

        for chat in _chats(home.env, changed):
            yield chat if isinstance(chat, Problem) else _session(chat)

    def live(self, home: Home) -> Iterator[Session | Problem]:
        resumed = set(holder.held_sessions(resuming.FAMILY))

        def running(chat_id: str, store: str) -> bool:
            return chat_id in resumed or opened_by(store) is not None

        for chat in _chats(home.env, running):
            if isinstance(chat, Problem):
                yield chat
            elif not chat.is_subagent and (presence := _presence(home, chat)) != CLOSED:
                yield _session(chat)._replace(presence=presence)

    def look(self, target: Target) -> Presence:
        try:
            chat = chat_store.find(target.home.env, target.session_id)
        except _UNREADABLE as error:
            detail = f"its store cannot be read: {error}"
            return Presence(Condition.UNKNOWN, detail, Waiting.SESSION_NOT_READY)
        return _presence(target.home, chat) if chat else CLOSED

    def route(self, target: Target, presence: Presence) -> AbstractContextManager[Route]:
        headless.require_closed(self.look(target))
        chat, env = resuming.existing(target), self.child_env(target.home)
        return resuming.route(target.home, chat, env, self.mark(target))

    def mark(self, target: Target) -> Json:
        return history.mark_of(transcript.of(target))

    def observe(self, target: Target, letter: Letter, mark: Json) -> Sequence[Report]:
        def proof() -> list[Report]:
            return history.observe(transcript.of(target), transcript.steps, letter, mark)

        untouched = partial(resuming.untouched, target, mark)
        return headless.observe(resuming.OUTPUT, mark, target.session_id, proof, untouched)

    def prompted_since(self, target: Target, since: float) -> bool:
        return notes.prompted_since(target.session_id, since)

    def identify(self, caller: Caller) -> str | None:
        announced = notes.claim_call(caller.tool, caller.arguments)
        chat = chat_store.find(caller.env, announced) if announced else None
        if chat and not chat.is_subagent:
            return chat.id
        return _chat_of_ancestor(caller.env)

    def create(self, home: Home, name: str, workspace: Path) -> Session:
        return _session(resuming.create(home, self.child_env(home), workspace))

    def open_command(self, target: Target, args: Sequence[str]) -> list[str]:
        chat_id = target.session_id
        elsewhere = ("--continue", "--workspace", "--worktree", "resume", "ls", "create-chat")
        rest = same_conversation(args, chat_id, selectors=("--resume",), switches=elsewhere)
        if is_session_id(chat_id):  # else `launch` is only checking the arguments for a new name
            kept_in = resuming.existing(target).config_dir
            if kept_in != places.cli_config_dir(target.home.env):
                raise AxiOwlError(
                    f"chat {chat_id} is kept in {kept_in}, where `cursor-agent` will not look",
                    "Set CURSOR_CONFIG_DIR to that, and run `axiowl discover cursor_cli`.",
                )
        return launcher.command(target.home, "--resume", chat_id, *rest)


def _chats(env: Mapping[str, str], wanted: Callable[[str, str], bool]) -> Iterator[Chat | Problem]:
    for chat_id, stores in chat_store.all_stores(env).items():
        try:
            if any(wanted(chat_id, s) for s in stores) and (chat := chat_store.original(stores)):
                yield chat
        except _UNREADABLE as error:
            yield Problem(stores[0], str(error))


def _session(chat: Chat) -> Session:
    return Session(
        places.CLI,
        chat.id,
        title=chat.title,
        workspace=chat.workspace,
        active_at=chat.active_at,
        retired=chat.is_subagent,
    )


def _presence(home: Home, chat: Chat) -> Presence:
    if holder.is_held(resuming.FAMILY, chat.id):
        return holder.RESUMED
    if (pid := opened_by(chat.store)) is None:
        if wal_db.is_wal(chat.store):
            return CLOSED
        return Presence(Condition.UNKNOWN, "this Cursor's store does not show whether it is open")
    path = transcript.find(home.env, chat.id, chat.workspace)
    condition = history.activity(path, transcript.steps, _SILENT_TURN_SECONDS)
    return seated(pulling(condition, places.hooks_file(home.env), places.CLI), pid, chat.created_at)


def _chat_of_ancestor(env: Mapping[str, str]) -> str | None:
    """The one root chat that the nearest `cursor-agent` above this process has open."""
    held: dict[int | None, list[str]] = {}
    for chat in _chats(env, lambda _, store: bool(opened_by(store))):
        if isinstance(chat, Chat) and not chat.is_subagent:
            held.setdefault(opened_by(chat.store), []).append(chat.id)
    nearest = next((held[pid] for pid in processes.ancestors() if pid in held), [])
    return nearest[0] if len(nearest) == 1 else None
