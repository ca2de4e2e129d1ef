"""`antigravity`: the sidecar wakes an idle conversation, and hooks serve a busy one."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from axiowl.model import Condition, Waiting
from axiowl.providers.antigravity import catalogue, places
from axiowl.providers.antigravity.common import AntigravityEdge, activity
from axiowl.providers.edge import CLOSED, Events, Home, Presence, Problem, Route, Session, Target
from axiowl.providers.plumbing import hook_notes
from axiowl.providers.plumbing.bridge import roster
from axiowl.providers.plumbing.pulling import RECENT_SECONDS, pulling
from axiowl.providers.plumbing.warming import import_soon
from axiowl.system.open_databases import opened_by
from axiowl.system.process_facts import started_at

_SIDECAR_START_SECONDS = 60


class _Running(NamedTuple):
    """The app or the IDE."""

    sidecar: str | None  # its address
    is_starting: bool  # its sidecar is installed, and still to be expected


class AppEdge(AntigravityEdge):
    provider = places.APP
    products = (places.APP_DATA, places.IDE_DATA)

    def live(self, home: Home) -> Iterator[Session | Problem]:
        for data in self.data_dirs(home.env):
            if (app := _running(home, data)) is None:
                continue
            for found in catalogue.described(self.provider, data, _recent(data)):
                if isinstance(found, Problem):
                    yield found
                elif not found.retired:
                    yield found._replace(presence=_presence(home, data, found.session_id, app))

    def look(self, target: Target) -> Presence:
        data = self.data_dir_of(target)
        exists = places.database(data, target.session_id).exists()
        app = _running(target.home, data) if exists else None
        return _presence(target.home, data, target.session_id, app) if app else CLOSED

    def serve(self, events: Events) -> None:
        import_soon("axiowl.providers.plumbing.bridge.client")

    @contextmanager
    def route(self, target: Target, presence: Presence) -> Iterator[Route]:
        from axiowl.providers.plumbing.bridge import client

        method, mark = "antigravity_sidecar", self.mark(target)
        with client.route(presence.handle, target.session_id, method, mark, 25) as route:
            hook_notes.note_waking(target.session_id)
            yield route


def _running(home: Home, data: Path) -> _Running | None:
    is_app = data.name == places.APP_DATA  # a sidecar is not known to reach the IDE
    for bridge in roster.running(places.BRIDGE) if is_app else ():
        if not bridge.trouble:
            return _Running(bridge.address, is_starting=False)
    logged = catalogue.ids_in(data / "conversations", ".db-shm")
    databases = (data / catalogue.SUMMARIES, *(places.database(data, id_) for id_ in logged))
    pid = next((pid for pid in map(opened_by, databases) if pid is not None), None)
    if pid is None:
        return None
    expected = is_app and places.sidecar_manifest(home.env).exists()
    return _Running(None, expected and time.time() - started_at(pid) < _SIDECAR_START_SECONDS)


def _recent(data: Path) -> list[str]:
    since, ids = time.time() - RECENT_SECONDS, catalogue.ids_in(data / "conversations", ".db")
    return [id_ for id_ in ids if catalogue.last_change(data, id_) >= since]


def _presence(home: Home, data: Path, conversation_id: str, app: _Running) -> Presence:
    condition = activity(data, conversation_id)
    if app.is_starting:
        return Presence(condition, "AxiOwl's sidecar has yet to start", Waiting.SESSION_NOT_READY)
    if app.sidecar is None:
        return pulling(condition, places.hooks_file(home.env), places.APP)
    if condition is Condition.BUSY:
        # What `agentapi` does to a running turn is not known, so that is left to the hooks.
        return Presence(condition, "it takes mail at its next step", Waiting.SESSION_NOT_READY)
    return Presence(condition, handle=app.sidecar)
