"""The chats in one of VS Code's folders, as discovery reports them."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from axiowl.providers.edge import Presence, Problem, Session
from axiowl.providers.plumbing.jsonl import changed_at
from axiowl.providers.vscode import chat_log, chat_store
from axiowl.providers.vscode.windows import Window

PROVIDER = "vscode_native"


def stored_in(folder: Path, since: float, window: Window | None) -> Iterator[Session | Problem]:
    try:
        files = chat_store.chat_files(folder)
    except OSError as error:
        yield Problem(str(folder), str(error))
        return
    if not files:
        return
    workspace = window.workspace if window else None
    with suppress(OSError):
        if changed_at(chat_store.state_database(folder).stat()) >= since:
            since = 0  # any of them may have been archived, or brought back
    if since and all(_unchanged(entry, since) for entry in files.values()):
        return
    archived: set[str] = set()
    try:
        archived = chat_store.archived(folder)
    except ValueError as error:
        yield Problem(str(chat_store.state_database(folder)), str(error))
    for session_id, entry in files.items():
        try:
            found = entry.stat()
            if changed_at(found) < since or not (heading := chat_log.heading(Path(entry))).used:
                continue
        except FileNotFoundError:
            continue  # VS Code has just deleted it
        except (OSError, ValueError) as error:
            yield Problem(entry.path, str(error))
            continue
        workspace = workspace or chat_store.workspace_of(folder)
        yield Session(
            PROVIDER,
            session_id,
            heading.title,
            workspace,
            transcript=entry.path,
            active_at=found.st_mtime,
            retired=session_id in archived,
        )


def open_in(
    window: Window, presence_of: Callable[[str, Path], Presence]
) -> Iterator[Session | Problem]:
    archived: set[str] = set()
    with suppress(ValueError):  # `stored_in` reports it
        archived = chat_store.archived(window.chats)
    try:
        for session_id, entry in chat_store.chat_files(window.chats).items():
            if session_id not in archived and _is_used(Path(entry)):
                yield Session(
                    PROVIDER,
                    session_id,
                    workspace=window.workspace,
                    transcript=entry.path,
                    presence=presence_of(session_id, Path(entry)),
                )
    except OSError as error:
        yield Problem(str(window.chats), str(error))


def _unchanged(entry: os.DirEntry[str], since: float) -> bool:
    try:
        return changed_at(entry.stat()) < since
    except OSError:
        return False


def _is_used(file: Path) -> bool:
    """Every window keeps a blank chat ready, whose file is small. It is not a target."""
    try:
        return file.stat().st_size > 64 * 1024 or chat_log.heading(file).used
    except (OSError, ValueError):
        return False  # `stored_in` reports it
