"""The Codex edge: queue a message, wake the thread if need be, and confirm from its rollout."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from axiowl.model import Json
from axiowl.providers.codex import presence as presences
from axiowl.providers.codex import proof, rollout, threads
from axiowl.providers.codex.home import PROGRAM, VARIABLES, codex_home
from axiowl.providers.edge import (
    Caller,
    Edge,
    Events,
    Home,
    Letter,
    Presence,
    Problem,
    Report,
    Route,
    Session,
    Target,
)
from axiowl.providers.plumbing.warming import import_soon


class CodexEdge(Edge):
    """What writes is imported where it is used, because it needs pydantic."""

    program = PROGRAM
    variables = VARIABLES
    resumable = True

    def home_path(self, env: Mapping[str, str]) -> Path:
        return codex_home(env)

    def stored(self, home: Home, since: float) -> Iterator[Session | Problem]:
        return threads.stored(home, since)

    def live(self, home: Home) -> Iterator[Session | Problem]:
        return presences.live(home)

    def look(self, target: Target) -> Presence:
        return presences.look(target.home, target.session_id)

    def serve(self, events: Events) -> None:
        ours = (f"{__package__}.{module}" for module in ("routes", "replies"))
        import_soon("axiowl.providers.plumbing.websocket", *ours)

    def route(self, target: Target, presence: Presence) -> AbstractContextManager[Route]:
        from axiowl.providers.codex import routes

        return routes.route(target, presence, self.child_env(target.home))

    def observe(self, target: Target, letter: Letter, mark: Json) -> Sequence[Report]:
        return proof.observe(target, letter, mark)

    def withdraw(self, target: Target, letter: Letter, mark: Json) -> bool:
        from axiowl.providers.codex import routes

        return routes.withdraw(target, letter, mark, self.child_env(target.home))

    def prompted_since(self, target: Target, since: float) -> bool:
        with suppress(OSError, sqlite3.Error):
            if thread := threads.find(target.home, target.session_id):
                return rollout.prompted_since(thread.rollout, since)
        return False

    def identify(self, caller: Caller) -> str | None:
        match caller.meta:
            # A sub-agent has a thread of its own, in the session of its root.
            case {"sessionId": str(root)} | {"threadId": str(root)}:
                return root
        return None

    def create(self, home: Home, name: str, workspace: Path) -> Session:
        from axiowl.providers.codex import lifecycle

        return lifecycle.create(home, name, workspace, self.child_env(home))

    def rename(self, target: Target, name: str) -> None:
        from axiowl.providers.codex import lifecycle

        lifecycle.rename(target, name, self.child_env(target.home))

    def joins_open_session(self, presence: Presence) -> bool:
        return presences.is_on_daemon(presence.handle)

    def open_command(self, target: Target, args: Sequence[str]) -> list[str]:
        from axiowl.providers.codex import lifecycle

        return lifecycle.open_command(target, args)
