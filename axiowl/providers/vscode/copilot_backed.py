"""VS Code's sessions that run on Copilot's runtime. A session's id is its URI."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from axiowl.errors import AxiOwlError, UnsupportedError
from axiowl.model import Condition, Json
from axiowl.providers import table
from axiowl.providers.copilot import transcript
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
from axiowl.providers.plumbing import jsonl
from axiowl.providers.plumbing.fields import text_at
from axiowl.providers.vscode import editions, older_sessions, windows
from axiowl.providers.vscode.agent_host import catalog, endpoints
from axiowl.providers.vscode.agent_host.catalog import Hosted
from axiowl.providers.vscode.agent_host.endpoints import Endpoint
from axiowl.providers.vscode.older_sessions import Older

PROVIDER = "vscode_copilot_backed"

_NO_HOST = Presence(Condition.CLOSED, "no running VS Code agent host has it")


class CopilotBackedEdge(Edge):
    variables = (*editions.VARIABLES, "COPILOT_HOME")

    def home_path(self, env: Mapping[str, str]) -> Path:
        return editions.main_data_folder(env)

    def stored(self, home: Home, since: float) -> Iterator[Session | Problem]:
        for older in older_sessions.stored(home.env, since):
            yield older if isinstance(older, Problem) else _session(older)
        # `live` reports the hosts that cannot be read.
        yield from (_session(s) for s in catalog.hosted(home.env) if isinstance(s, Hosted))

    def live(self, home: Home) -> Iterator[Session | Problem]:
        hosted = set()
        for found in catalog.hosted(home.env):
            if isinstance(found, Problem):
                yield found
                continue
            hosted.add(found.resource)
            if not found.archived:
                yield _session(found)._replace(presence=found.presence)
        opened = windows.open_windows()
        for older in older_sessions.stored(home.env, 0) if opened else ():
            if isinstance(older, Problem) or older.resource in hosted:
                continue
            if (presence := older.presence(opened)).condition is not Condition.CLOSED:
                yield _session(older)._replace(presence=presence)

    def look(self, target: Target) -> Presence:
        found = _find(target)
        if isinstance(found, Older):
            return found.presence(windows.open_windows())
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
        if isinstance(presence.handle, Hosted):
            from axiowl.providers.vscode.agent_host import mail

            return mail.route(presence.handle)
        if not presence.handle or not (older := _older(target)):
            raise NotNow(presence.detail)
        from axiowl.providers.vscode import window_calls

        mark = {"file": str(older.transcript), "offset": jsonl.size_of(older.transcript)}
        return window_calls.route(presence, target.session_id, mark)

    def observe(self, target: Target, letter: Letter, mark: Json) -> Sequence[Report]:
        if "chat" not in mark:
            return transcript.follow(mark["file"], letter.text, mark) if "file" in mark else ()
        from axiowl.providers.vscode.agent_host import mail

        answers = (mail.follow(host, letter, mark) for host in _hosts(target.home))
        return next(filter(None, answers), ())

    def withdraw(self, target: Target, letter: Letter, mark: Json) -> bool:
        from axiowl.providers.vscode.agent_host import mail

        hosts = _hosts(target.home) if "chat" in mark else []
        return any(mail.withdraw(host, letter, mark) for host in hosts)

    def prompted_since(self, target: Target, since: float) -> bool:
        found = _find(target)
        if isinstance(found, Hosted):
            from axiowl.providers.vscode.agent_host import mail

            return mail.prompted_since(found, since)
        return isinstance(found, Older) and transcript.prompted_since(found.transcript, since)

    def identify(self, caller: Caller) -> str | None:
        runtime = table.family_of("copilot_cli")
        if caller.client.startswith(runtime.mcp_clients):
            # Copilot's runtime starts a server for each session, and names it in the environment.
            name = caller.env.get(runtime.shell_variable, "")
        else:
            # The workbench gives a URI, under a scheme of its own if the session is hosted.
            scheme, _, name = text_at(dict(caller.meta), "vscode.conversationId").partition(":/")
            if scheme == "copilotcli":
                return older_sessions.SCHEME + name
            if not scheme.startswith("agent-host-copilot"):
                return None
        for found in catalog.hosted(caller.env) if name else ():
            if isinstance(found, Hosted) and found.resource.partition(":/")[2] == name:
                return found.resource
        older = older_sessions.find(caller.env, older_sessions.SCHEME + name)
        return older.resource if older else None

    def create(self, home: Home, name: str, workspace: Path) -> Session:
        if not (hosts := _hosts(home)):
            raise AxiOwlError(
                "no VS Code agent host is running",
                "Open a VS Code that has one, or create a vscode_native chat.",
            )
        from axiowl.providers.vscode.agent_host import lifecycle

        return _session(lifecycle.create(hosts[0], name, workspace))

    def rename(self, target: Target, name: str) -> None:
        found = _find(target)
        if isinstance(found, Older):
            raise UnsupportedError("VS Code can rename a Copilot session only in its agent host")
        if not isinstance(found, Hosted):
            raise AxiOwlError(f"VS Code cannot rename the session: {found.detail}")
        from axiowl.providers.vscode.agent_host import lifecycle

        lifecycle.rename(found, name)


def _session(found: Hosted | Older) -> Session:
    session = Session(
        PROVIDER, found.resource, found.title, found.workspace, active_at=found.active_at
    )
    if isinstance(found, Older):
        return session._replace(transcript=str(found.transcript))
    return session._replace(retired=found.archived)


def _hosts(home: Home) -> list[Endpoint]:
    return [found for found in endpoints.running(home.env) if isinstance(found, Endpoint)]


def _older(target: Target) -> Older | None:
    return older_sessions.find(target.home.env, target.session_id)


def _find(target: Target) -> Hosted | Older | Presence:
    """The session, or why it cannot be found. A host that has adopted an older one owns it."""
    unreadable = None
    for found in catalog.hosted(target.home.env):
        if isinstance(found, Problem):
            unreadable = Presence(Condition.INACTIVE, found.cause)
        elif found.resource == target.session_id:
            return found
    return unreadable or _older(target) or _NO_HOST
