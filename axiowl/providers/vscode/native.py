"""VS Code's own chats, reached through the bridge extension."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

from axiowl.errors import AxiOwlError
from axiowl.model import Condition, Json
from axiowl.providers.edge import (
    Caller,
    Edge,
    Home,
    Letter,
    NotNow,
    Presence,
    Problem,
    Report,
    Route,
    Session,
    Target,
)
from axiowl.providers.plumbing.fields import text_at
from axiowl.providers.vscode import (
    chat_log,
    chat_proof,
    chat_store,
    editions,
    native_discovery,
    windows,
)
from axiowl.providers.vscode.chat_log import TurnState
from axiowl.providers.vscode.native_discovery import PROVIDER
from axiowl.providers.vscode.windows import Window

_SAVE_SECONDS = 3.0  # a chat that is not on show is saved as soon as its turn ends
_PATIENCE = 15.0  # mail is looked at again, but a command has only the one try
_OWN_QUEUE = "the user has prompts queued in it, about which a message would raise a dialog"
_UNFINISHED = {TurnState.RUNNING: Condition.BUSY, TurnState.NEEDS_INPUT: Condition.BLOCKED}


class NativeEdge(Edge):
    variables = editions.VARIABLES

    def home_path(self, env: Mapping[str, str]) -> Path:
        return editions.main_data_folder(env)

    def stored(self, home: Home, since: float) -> Iterator[Session | Problem]:
        # An open window also tells of a `--user-data-dir`, and of code-server's folders.
        opened = {window.chats: window for window in windows.open_windows()}
        folders = dict.fromkeys(
            folder
            for edition in editions.in_use(home.env)
            for folder in chat_store.chat_folders(edition.user)
        )
        for folder in folders | opened:
            if isinstance(folder, Problem):
                yield folder
            else:
                yield from native_discovery.stored_in(folder, since, opened.get(folder))

    def live(self, home: Home) -> Iterator[Session | Problem]:
        opened = windows.open_windows()
        for folder in dict.fromkeys(window.chats for window in opened):
            holders = [window for window in opened if window.chats == folder]
            yield from native_discovery.open_in(holders[0], partial(_presence, holders))

    def look(self, target: Target) -> Presence:
        holders, file = _holders(target.session_id)
        return _presence(holders, target.session_id, file) if file else windows.NOT_OPEN

    def route(self, target: Target, presence: Presence) -> AbstractContextManager[Route]:
        from axiowl.providers.vscode import window_calls

        holders, file = _holders(target.session_id)
        if not file or len(holders) > 1:
            raise NotNow(self.look(target).detail)
        mark = chat_proof.mark(file) | {"bridge": presence.handle, "written_at": time.time()}
        return window_calls.route(presence, target.session_id, mark)

    def observe(self, target: Target, letter: Letter, mark: Json) -> Sequence[Report]:
        file = _stored_file(mark.get("file") or target.transcript, target.session_id)
        reports = chat_proof.follow(file, letter.text, mark) if file else []
        overdue = mark.get("may_go_unsaved") and time.time() > mark["written_at"] + _SAVE_SECONDS
        if overdue and not chat_proof.ending(mark):
            from axiowl.providers.vscode import window_calls

            if request := window_calls.ending(mark["bridge"], target.session_id, letter.message_id):
                chat_proof.note_request(request, mark)
                return [*reports, *chat_proof.ending(mark)]
        return reports

    def prompted_since(self, target: Target, since: float) -> bool:
        file = _stored_file(target.transcript, target.session_id)
        return file is not None and chat_log.prompted_since(file, since)

    def identify(self, caller: Caller) -> str | None:
        conversation = text_at(dict(caller.meta), "vscode.conversationId")
        # Any other kind of chat gives its whole URI.
        return conversation if conversation and ":" not in conversation else None

    def create(self, home: Home, name: str, workspace: Path) -> Session:
        from axiowl.providers.vscode import window_calls

        candidates = windows.showing(windows.open_windows(_PATIENCE), workspace)
        if len(candidates) != 1:
            raise AxiOwlError(
                f"{workspace} is open in {len(candidates)} VS Code windows that AxiOwl can reach",
                "Open it in exactly one; `axiowl install vscode` adds the extension.",
            )
        file = window_calls.create(candidates[0], name)
        return Session(PROVIDER, file.stem, name, str(workspace), transcript=str(file))

    def rename(self, target: Target, name: str) -> None:
        from axiowl.providers.vscode import window_calls

        holders, _ = _holders(target.session_id, _PATIENCE)
        if reason := windows.out_of_reach(holders):
            raise AxiOwlError(f"VS Code cannot rename the chat: {reason.detail}")
        window_calls.rename(holders[0], target.session_id, name)


def _holders(session_id: str, patience: float = 0) -> tuple[list[Window], Path | None]:
    """The windows that store this chat, and its file. Any other would open a new chat."""
    opened = windows.open_windows(patience)
    files = [(w, chat_store.chat_file(w.chats, session_id)) for w in opened]
    return [w for w, file in files if file], next((file for _, file in files if file), None)


def _presence(holders: Sequence[Window], session_id: str, file: Path) -> Presence:
    if reason := windows.out_of_reach(holders):
        return reason
    # A file that shows no turn may be a minute old, so it never proves the chat idle.
    window, stored = holders[0], Condition.OPEN
    # A turn that was saved unfinished before this window opened died with its own window.
    state = chat_log.last_turn_state(file)
    if state is not None and window.saving and file.stat().st_mtime > window.opened_at:
        stored = _UNFINISHED.get(state, stored)
    hold = _OWN_QUEUE if chat_log.has_queued_prompts(file) else ""
    return window.presence(session_id, stored, chat_log.permission_level(file), hold)


def _stored_file(last_known: str | None, session_id: str) -> Path | None:
    return chat_store.chat_file(Path(last_known).parent, session_id) if last_known else None
