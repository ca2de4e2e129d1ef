"""Creating and renaming sessions. Neither asks the model anything."""

import uuid
from collections.abc import Mapping
from pathlib import Path

from axiowl.errors import AxiOwlError, UnsupportedError
from axiowl.model import Condition, Json
from axiowl.providers.copilot import rpc, workspace
from axiowl.providers.edge import Home, Presence, Session, Target
from axiowl.providers.plumbing.bridge import client
from axiowl.providers.plumbing.patience import wait_for

_CONFIRM_SECONDS = 10


def create(home: Home, env: Mapping[str, str], name: str, cwd: Path) -> Session:
    return _name_headless(Target(workspace.PROVIDER, str(uuid.uuid4()), home), env, name, cwd)


def rename(target: Target, presence: Presence, env: Mapping[str, str], name: str) -> None:
    if presence.handle:
        client.call(presence.handle, "rename", client.Done, session=target.session_id, name=name)
        _confirmed(target, name)
    elif presence.condition is Condition.CLOSED:
        _name_headless(target, env, name, Path(workspace.record_of(target).cwd or target.home.path))
    else:
        raise UnsupportedError("Copilot can rename an open session only through AxiOwl's extension")


def _name_headless(target: Target, env: Mapping[str, str], name: str, cwd: Path) -> Session:
    opening = "session.resume" if workspace.transcript_of(target).exists() else "session.create"
    calls: list[tuple[str, Json]] = [
        (opening, {"workingDirectory": str(cwd), "clientName": "axiowl"}),
        ("session.name.set", {"name": name}),
        ("session.destroy", {}),
    ]
    rpc.converse(target.home.require(workspace.PROGRAM), env, cwd, target.session_id, calls)
    return _confirmed(target, name)


def _confirmed(target: Target, name: str) -> Session:
    if not wait_for(lambda: workspace.record_of(target).name == name, _CONFIRM_SECONDS):
        cause = "Copilot's record of the session does not show that name"
        raise AxiOwlError(cause, "Run `axiowl doctor`.")
    return workspace.as_session(workspace.folder_of(target), workspace.record_of(target))
