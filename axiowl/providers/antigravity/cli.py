"""`antigravity_cli`: hooks while a conversation is open, a headless turn while it is closed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from axiowl.model import Condition, Json
from axiowl.providers.antigravity import catalogue, places, resuming, transcript
from axiowl.providers.antigravity.common import AntigravityEdge, activity
from axiowl.providers.edge import (
    CLOSED,
    Home,
    Letter,
    Presence,
    Problem,
    Report,
    Route,
    Session,
    Target,
)
from axiowl.providers.plumbing import headless, holder, jsonl, wal_db
from axiowl.providers.plumbing.commands import same_conversation
from axiowl.providers.plumbing.pulling import pulling, seated
from axiowl.providers.plumbing.recognising import is_session_id
from axiowl.system import locks
from axiowl.system.open_databases import opened_by


class CliEdge(AntigravityEdge):
    provider = places.CLI
    products = (places.CLI_DATA,)
    program = places.PROGRAM
    resumable = True

    def live(self, home: Home) -> Iterator[Session | Problem]:
        resumed = set(holder.held_sessions(resuming.FAMILY))
        candidates = {
            *resumed,
            *catalogue.ids_in(home.path / "presence", ".lock"),
            *catalogue.ids_in(home.path / "conversations", ".db-shm"),
        }
        running = [
            id_
            for id_ in sorted(candidates)
            if (id_ in resumed or _is_open(home.path, id_))
            and places.database(home.path, id_).exists()
        ]
        roots = []
        for found in catalogue.described(self.provider, home.path, running):
            if isinstance(found, Problem):
                yield found
            elif not found.retired:
                roots.append(found._replace(presence=_presence(home, found.session_id)))
        # A process with several conversations open is no one conversation's seat.
        seats = Counter(root.presence.seat for root in roots if root.presence)
        for root in roots:
            if root.presence and root.presence != CLOSED:
                shared = seats[root.presence.seat] > 1
                yield root._replace(presence=root.presence._replace(seat=None)) if shared else root

    def look(self, target: Target) -> Presence:
        return _presence(target.home, target.session_id)

    def route(self, target: Target, presence: Presence) -> AbstractContextManager[Route]:
        headless.require_closed(self.look(target))
        return resuming.route(target, self.child_env(target.home), self.mark(target))

    def observe(self, target: Target, letter: Letter, mark: Json) -> Sequence[Report]:
        def untouched() -> bool:
            return 0 < int(mark["offset"]) == jsonl.size_of(self.transcript_of(target))

        def proof() -> Sequence[Report]:
            return AntigravityEdge.observe(self, target, letter, mark)

        return headless.observe(resuming.OUTPUT, mark, target.session_id, proof, untouched)

    def create(self, home: Home, name: str, workspace: Path) -> Session:
        made = resuming.create(home, self.child_env(home), workspace, name)
        path = places.transcript(home.path, made)
        return Session(self.provider, made, workspace=str(workspace), transcript=str(path))

    def open_command(self, target: Target, args: Sequence[str]) -> list[str]:
        if is_session_id(target.session_id):  # else `launch` only checks a new name's arguments
            resuming.require_existing(target)
        rest = same_conversation(
            args, target.session_id, selectors=("--conversation",), switches=("--continue", "-c")
        )
        return [target.home.require(self.program), "--conversation", target.session_id, *rest]


def _is_open(data: Path, conversation_id: str) -> bool:
    """Both files outlive the process, so only a held lock counts."""
    if locks.is_held(data / f"presence/{conversation_id}.lock"):
        return True
    return opened_by(f"{data}/conversations/{conversation_id}.db") is not None


def _would_show_open(data: Path, conversation_id: str) -> bool:
    stored = places.database(data, conversation_id)
    return (data / "presence").is_dir() or not stored.exists() or wal_db.is_wal(stored)


def _presence(home: Home, conversation_id: str) -> Presence:
    if holder.is_held(resuming.FAMILY, conversation_id):
        return holder.RESUMED
    if not _is_open(home.path, conversation_id):
        if _would_show_open(home.path, conversation_id):
            return CLOSED
        return Presence(Condition.UNKNOWN, "this `agy`'s files do not show whether it is open")
    condition = activity(home.path, conversation_id)
    presence = pulling(condition, places.hooks_file(home.env), places.CLI)
    pid = opened_by(places.database(home.path, conversation_id))
    began = transcript.began_at(places.transcript(home.path, conversation_id))
    return seated(presence, pid or 0, began)
