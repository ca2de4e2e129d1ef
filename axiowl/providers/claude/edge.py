"""The Claude Code edge. What only the worker or a rare command needs is imported on use."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from axiowl.model import REACHABLE, Json, Waiting
from axiowl.providers.claude import presence as presences
from axiowl.providers.claude import proof, records, transcripts
from axiowl.providers.claude.home import PROGRAM, config_dir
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
from axiowl.providers.plumbing.headless import require_closed
from axiowl.system import processes

if TYPE_CHECKING:
    from axiowl.providers.claude.courier import Courier


class ClaudeEdge(Edge):
    program = PROGRAM
    variables = ("CLAUDE_CONFIG_DIR",)
    max_text_bytes = 850_000
    resumable = True

    _courier: "Courier"

    def home_path(self, env: Mapping[str, str]) -> Path:
        return config_dir(env)

    def stored(self, home: Home, since: float) -> Iterator[Session | Problem]:
        return transcripts.stored(home.path, since)

    def live(self, home: Home) -> Iterator[Session | Problem]:
        return presences.live(home.path)

    def look(self, target: Target) -> Presence:
        presence = presences.look(target.home.path, target.session_id)
        if presence.condition in REACHABLE and not presence.waiting and hasattr(self, "_courier"):
            reason = self._courier.reason_to_wait(target, presence.handle)
            if reason:
                return presence._replace(detail=reason, waiting=Waiting.SESSION_NOT_READY)
        return presence

    def serve(self, events: Events) -> None:
        from axiowl.providers.claude.courier import Courier

        self._courier = Courier(events)

    def route(self, target: Target, presence: Presence) -> AbstractContextManager[Route]:
        if presence.handle:
            return nullcontext(self._courier.to_open(target, presence.handle))
        require_closed(presence)
        return self._courier.to_closed(target, self.child_env(target.home))

    def observe(self, target: Target, letter: Letter, mark: Json) -> Sequence[Report]:
        return proof.observe(target, letter, mark)

    def prompted_since(self, target: Target, since: float) -> bool:
        open_in = records.of_session(target.home.path, target.session_id)
        if latest := max((record.prompted_at for record in open_in), default=0):
            return latest > since
        path = transcripts.locate(target.home.path, target.session_id, target.workspace)
        return path is not None and transcripts.typed_since(path, since)

    def identify(self, caller: Caller) -> str | None:
        """The server outlives `/clear`, so the session id in its environment goes stale."""
        root, inbox = config_dir(caller.env), caller.env.get("CLAUDE_CODE_MESSAGING_SOCKET")
        if parent := records.of_process(root, os.getppid()):
            return parent.session_id
        # A wrapper stands between us. The variable alone could be inherited from anywhere.
        above = (records.of_process(root, pid) for pid in processes.ancestors())
        nearest = next(filter(None, above), None)
        return nearest.session_id if nearest and nearest.inbox == inbox else None

    def create(self, home: Home, name: str, workspace: Path) -> Session:
        from axiowl.providers.claude import lifecycle

        return lifecycle.create(home, self.child_env(home), name, workspace)

    def rename(self, target: Target, name: str) -> None:
        from axiowl.providers.claude import lifecycle

        lifecycle.rename(target, self.child_env(target.home), name)

    def open_command(self, target: Target, args: Sequence[str]) -> list[str]:
        from axiowl.providers.claude import lifecycle

        return lifecycle.open_command(target, args)
