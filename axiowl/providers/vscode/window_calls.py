"""What the bridge in a window is asked to do. It loads pydantic: import it where needed."""

from contextlib import AbstractContextManager

from pydantic import BaseModel

from axiowl.model import Json
from axiowl.providers.edge import Presence, Route
from axiowl.providers.plumbing.bridge import client
from axiowl.providers.vscode.windows import Window

_SECONDS = 45.0  # above the bridge's own limits, so that it is the bridge that says what happened


class _Created(BaseModel, strict=True):
    session: str


def route(presence: Presence, session_id: str, mark: Json) -> AbstractContextManager[Route]:
    """`bypassed` is what the permission gate was told; the bridge declines if it finds worse."""
    return client.route(
        presence.handle, session_id, "vscode_bridge", mark, _SECONDS, bypassed=presence.bypassed
    )


def create(window: Window, name: str) -> str:
    return client.call(window.address, "create", _Created, _SECONDS, name=name).session


def rename(window: Window, session_id: str, name: str) -> None:
    client.call(window.address, "rename", client.Done, _SECONDS, session=session_id, name=name)
