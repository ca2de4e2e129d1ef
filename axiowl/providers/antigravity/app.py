"""`antigravity`: the sidecar wakes an idle conversation, and hooks serve a busy one."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path

from axiowl.model import Condition, Waiting
from axiowl.providers.antigravity import catalogue, places
from axiowl.providers.antigravity.common import AntigravityEdge, activity
from axiowl.providers.edge import CLOSED, Home, Presence, Problem, Route, Session, Target
from axiowl.providers.plumbing.bridge import roster
from axiowl.providers.plumbing.pulling import RECENT_SECONDS, pulling
from axiowl.system.open_databases import opened_by


class AppEdge(AntigravityEdge):
    provider = places.APP
    products = (places.APP_DATA, places.IDE_DATA)

    def live(self, home: Home) -> Iterator[Session | Problem]:
        for data in self.data_dirs(home.env):
            sidecar, ids = _sidecar(data), _loaded(data)
            if sidecar or ids or opened_by(data / catalogue.SUMMARIES) is not None:
                ids = sorted({*ids, *_recent(data)})
            for found in catalogue.described(self.provider, data, ids):
                if isinstance(found, Problem):
                    yield found
                elif not found.retired:
                    yield found._replace(presence=_presence(home, data, found.session_id, sidecar))

    def look(self, target: Target) -> Presence:
        data = self.data_dir_of(target)
        if not places.database(data, target.session_id).exists():
            return CLOSED
        sidecar = _sidecar(data)
        if sidecar or opened_by(data / catalogue.SUMMARIES) is not None or _loaded(data):
            return _presence(target.home, data, target.session_id, sidecar)
        return CLOSED

    def route(self, target: Target, presence: Presence) -> AbstractContextManager[Route]:
        from axiowl.providers.plumbing.bridge import client

        mark = self.mark(target)
        return client.route(presence.handle, target.session_id, "antigravity_sidecar", mark, 25)


def _sidecar(data: Path) -> str | None:
    """Its address. It is not known to reach the IDE's conversations, so it is not tried there."""
    bridges = roster.running(places.BRIDGE) if data.name == places.APP_DATA else []
    return next((bridge.address for bridge in bridges if not bridge.trouble), None)


def _loaded(data: Path) -> list[str]:
    logged = catalogue.ids_in(data / "conversations", ".db-shm")
    return [id_ for id_ in logged if opened_by(places.database(data, id_)) is not None]


def _recent(data: Path) -> list[str]:
    since, ids = time.time() - RECENT_SECONDS, catalogue.ids_in(data / "conversations", ".db")
    return [id_ for id_ in ids if catalogue.last_change(data, id_) >= since]


def _presence(home: Home, data: Path, conversation_id: str, sidecar: str | None) -> Presence:
    condition = activity(data, conversation_id)
    if sidecar and condition is Condition.BUSY:
        # What `agentapi` does to a running turn is not known, so that is left to the hooks.
        return Presence(condition, "it takes mail at its next step", Waiting.SESSION_NOT_READY)
    if sidecar:
        return Presence(condition, handle=sidecar)
    return pulling(condition, places.hooks_file(home.env), places.APP)
