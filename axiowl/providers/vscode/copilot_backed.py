"""VS Code's sessions that run on Copilot's runtime. A session's id is its URI."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from axiowl.errors import AxiOwlError
from axiowl.model import Condition, Json
from axiowl.providers.edge import (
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
from axiowl.providers.vscode import editions
from axiowl.providers.vscode.agent_host import catalog, endpoints
from axiowl.providers.vscode.agent_host.catalog import Hosted
from axiowl.providers.vscode.agent_host.endpoints import Endpoint
from axiowl.providers.vscode.shapes import text_at

PROVIDER = "vscode_copilot_backed"

_NO_HOST = Presence(Condition.CLOSED, "no running VS Code agent host has it")


class CopilotBackedEdge(Edge):
    variables = (*editions.VARIABLES, "COPILOT_HOME")
    can_create = True
    can_rename = True

    def home_path(self, env: Mapping[str, str]) -> Path:
        return editions.main_data_folder(env)

    def stored(self, home: Home, since: float) -> Iterator[Session | Problem]:
        for found in catalog.hosted(home.env):
            if isinstance(found, Hosted):  # `live` reports the problems
                yield _session(found)

    def live(self, home: Home) -> Iterator[Session | Problem]:
        for found in catalog.hosted(home.env):
            if isinstance(found, Problem):
                yield found
            elif not found.archived:
                yield _session(found)._replace(presence=found.presence)

    def look(self, target: Target) -> Presence:
        found = _find(target)
        if not isinstance(found, Hosted):
            return found
        if found.archived:
            return found.presence
        from axiowl.providers.vscode.agent_host import mail

        try:
            return found.presence._replace(bypassed=mail.bypasses_approvals(found))
        except OSError as error:
            return Presence(Condition.INACTIVE, str(error))

    def route(self, target: Target, presence: Presence) -> AbstractContextManager[Route]:
        from axiowl.providers.vscode.agent_host import mail

        return mail.route(presence.handle)

    def observe(self, target: Target, letter: Letter, mark: Json) -> Sequence[Report]:
        from axiowl.providers.vscode.agent_host import mail

        answers = (mail.follow(host, letter, mark) for host in _hosts(target.home))
        return next(filter(None, answers), ())

    def withdraw(self, target: Target, letter: Letter, mark: Json) -> bool:
        from axiowl.providers.vscode.agent_host import mail

        return "chat" in mark and any(
            mail.withdraw(host, letter, mark) for host in _hosts(target.home)
        )

    def prompted_since(self, target: Target, since: float) -> bool:
        from axiowl.providers.vscode.agent_host import mail

        found = _find(target)
        return isinstance(found, Hosted) and mail.prompted_since(found, since)

    def identify(self, caller: Caller) -> str | None:
        conversation = text_at(dict(caller.meta), "vscode.conversationId")
        scheme, _, path = conversation.partition(":")
        if not scheme.startswith("agent-host-copilot"):
            return None
        # The workbench shows a hosted session under a scheme of its own.
        hosted = (found for found in catalog.hosted(caller.env) if isinstance(found, Hosted))
        return next((s.resource for s in hosted if s.resource.partition(":")[2] == path), None)

    def create(self, home: Home, name: str, workspace: Path) -> Session:
        if not (hosts := _hosts(home)):
            raise AxiOwlError(
                "no VS Code agent host is running",
                "Open a VS Code that has one, or create a vscode_native chat.",
            )
        from axiowl.providers.vscode.agent_host import lifecycle

        return _session(lifecycle.create(hosts[0], name, workspace))

    def rename(self, target: Target, name: str) -> None:
        from axiowl.providers.vscode.agent_host import lifecycle

        if not isinstance(found := _find(target), Hosted):
            raise AxiOwlError(f"VS Code cannot rename the session: {found.detail}")
        lifecycle.rename(found, name)


def _session(hosted: Hosted) -> Session:
    return Session(
        PROVIDER,
        hosted.resource,
        hosted.title,
        hosted.workspace,
        active_at=hosted.active_at,
        retired=hosted.archived,
    )


def _hosts(home: Home) -> list[Endpoint]:
    return [found for found in endpoints.running(home.env) if isinstance(found, Endpoint)]


def _find(target: Target) -> Hosted | Presence:
    """The session in its host, or why it is in none."""
    absent = _NO_HOST
    for found in catalog.hosted(target.home.env):
        if isinstance(found, Problem):
            absent = Presence(Condition.INACTIVE, found.cause)
        elif found.resource == target.session_id:
            return found
    return absent
