"""Creating and renaming hosted sessions."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from axiowl.errors import AxiOwlError
from axiowl.providers.plumbing.patience import wait_for
from axiowl.providers.vscode.agent_host import catalog, state
from axiowl.providers.vscode.agent_host.catalog import Hosted
from axiowl.providers.vscode.agent_host.endpoints import Endpoint
from axiowl.providers.vscode.agent_host.link import HostError, Link

_SECONDS = 30.0


def create(endpoint: Endpoint, name: str, workspace: Path) -> Hosted:
    with _asking(endpoint, "create the session") as link:
        scheme = "copilotcli" if link.version.startswith("0.") else "ahp-session"
        resource = f"{scheme}:/{uuid.uuid4()}"
        folders = [workspace.absolute().as_uri()]
        link.request("createSession", resource, provider="copilotcli", workingDirectories=folders)
        wait_for(lambda: state.of_session(link, resource).lifecycle != "creating", _SECONDS)
        if state.of_session(link, resource).lifecycle != "ready":
            raise HostError("it did not start; Copilot may need you to sign in")
        return _retitle(link, endpoint, resource, name)


def rename(session: Hosted, name: str) -> None:
    with _asking(session.endpoint, "rename the session") as link:
        state.of_session(link, session.resource)  # only a subscriber gets the echo
        _retitle(link, session.endpoint, session.resource, name)


def _retitle(link: Link, endpoint: Endpoint, resource: str, name: str) -> Hosted:
    if rejection := link.dispatch(resource, {"type": "session/titleChanged", "title": name}):
        raise HostError(rejection)

    def titled() -> Hosted | None:
        sessions = catalog.listed(link, endpoint)
        return next((s for s in sessions if (s.resource, s.title) == (resource, name)), None)

    if session := wait_for(titled, _SECONDS):
        return session
    raise HostError(f"it does not list {resource} under that title")


@contextmanager
def _asking(endpoint: Endpoint, purpose: str) -> Iterator[Link]:
    try:
        with Link(endpoint, _SECONDS) as link:
            yield link
    except OSError as error:
        raise AxiOwlError(
            f"VS Code's agent host did not {purpose}: {error}", "Look at it in VS Code."
        ) from None
