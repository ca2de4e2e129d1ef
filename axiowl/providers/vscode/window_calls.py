"""What the bridge in a window is asked to do. It loads pydantic: import it where needed."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from pydantic import BaseModel

from axiowl.errors import AxiOwlError
from axiowl.model import Json
from axiowl.providers.edge import Presence, Route
from axiowl.providers.plumbing.bridge import client
from axiowl.providers.plumbing.patience import wait_for
from axiowl.providers.vscode import chat_log, chat_store
from axiowl.providers.vscode.windows import Window

_SECONDS = 45.0  # above the bridge's own limits, so that it is the bridge that says what happened


class _Created(BaseModel, strict=True):
    session: str


class _Ending(BaseModel, strict=True):
    request: Json | None = None


def route(presence: Presence, session_id: str, mark: Json) -> AbstractContextManager[Route]:
    """`bypassed` is what the permission gate was told; the bridge declines if it finds worse."""
    return client.route(
        presence.handle, session_id, "vscode_bridge", mark, _SECONDS, bypassed=presence.bypassed
    )


def ending(address: str, session_id: str, message_id: str) -> Json | None:
    """The letter's request, if the bridge has seen its turn end."""
    try:
        return client.call(address, "ending", _Ending, 2, session=session_id, id=message_id).request
    except AxiOwlError:
        return None  # a window that closes saves its chats


def create(window: Window, name: str) -> Path:
    """The new chat's file. VS Code keeps an empty chat only if it has a title."""
    with _visiting(window, "create the chat") as visit:
        return _retitle(visit, window, visit.ask("create", _Created, _SECONDS).session, name)


def rename(window: Window, session_id: str, name: str) -> None:
    with _visiting(window, "rename the chat") as visit:
        visit.ask("ready", client.Done, _SECONDS, session=session_id, asked=True)
        _retitle(visit, window, session_id, name)


def _retitle(visit: client.Connection, window: Window, session_id: str, name: str) -> Path:
    def titled() -> Path | None:
        file = chat_store.chat_file(window.chats, session_id)
        try:
            return file if file and chat_log.heading(file).title == name.strip() else None
        except ValueError:
            return None  # half written

    visit.ask("rename", client.Done, _SECONDS, session=session_id, name=name)
    if file := wait_for(titled, _SECONDS):
        return file
    raise TimeoutError("it has not stored the title")


@contextmanager
def _visiting(window: Window, purpose: str) -> Iterator[client.Connection]:
    try:
        with closing(client.Connection(window.address)) as visit:
            yield visit
            visit.ask("leave", client.Done, _SECONDS)
    except (OSError, client.DeclinedError) as error:
        raise AxiOwlError(f"VS Code did not {purpose}: {error}", "Look at it in VS Code.") from None
