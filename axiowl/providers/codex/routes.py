"""Choosing the server through which a message enters a thread's queue.

The daemon is used when it runs, and never started: its first client's name would become the
`originator` of every thread that the user opened afterwards.
"""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace

from axiowl.errors import AxiOwlError
from axiowl.model import RUNNING, Json
from axiowl.providers.codex import (
    daemon,
    owners,
    presence,
    proof,
    rollout,
    server,
    threads,
    writing,
)
from axiowl.providers.codex.home import PROGRAM
from axiowl.providers.codex.threads import Thread
from axiowl.providers.edge import Home, Letter, NotNow, Presence, Report, Route, Target
from axiowl.providers.plumbing.patience import wait_for

_PICK_UP_SECONDS = 2.0


@contextmanager
def any_server(home: Home, env: Mapping[str, str]) -> Iterator[server.Server]:
    """For work on the shared store, which needs no particular owner."""
    if shared := daemon.standing(home):
        yield shared
    else:
        with server.private(home.require(PROGRAM), env) as private:
            yield private


@contextmanager
def route(target: Target, seen: Presence, env: Mapping[str, str]) -> Iterator[Route]:
    thread: Thread | None = seen.handle.thread if seen.handle else None
    if thread and thread.is_subagent:
        raise AxiOwlError("that Codex thread is a sub-agent's", "Write to its parent instead.")
    if thread and thread.archived:
        advice = f"Run `codex unarchive {thread.id}`, then send again."
        raise AxiOwlError("that Codex thread is archived", advice)
    with ExitStack() as closing:
        try:
            if seen.condition in RUNNING:
                chosen = _to_open(target, thread, env, closing)
            else:
                chosen = _to_closed(target, thread, env, closing)
        except server.NoAnswer as silence:
            raise NotNow(silence.cause) from None

        def write(letter: Letter) -> Sequence[Report]:
            reports = chosen.write(letter)
            chosen.mark["queued"] = proof.QUEUED in reports
            return reports

        yield replace(chosen, write=write)


def _to_open(
    target: Target, thread: Thread | None, env: Mapping[str, str], closing: ExitStack
) -> Route:
    through = closing.enter_context(any_server(target.home, env))
    # Asking also shows that the server answers, while the mail can still wait unharmed.
    owned = presence.has_loaded(through, target.session_id)
    path = thread.rollout if thread else target.transcript
    workspace = thread.cwd if thread else target.workspace
    inlet = writing.Inlet(target.session_id, workspace, _is_paused(path), owned)
    method = "codex_queue" if owned else "codex_queue_other_owner"
    return _route(method, through, inlet, proof.new_mark(path))


def _to_closed(
    target: Target, thread: Thread | None, env: Mapping[str, str], closing: ExitStack
) -> Route:
    if thread is None:
        raise AxiOwlError(
            f"Codex has no stored thread {target.session_id}",
            "It was deleted, or closed before its first prompt. See `axiowl list agents`.",
        )
    inlet = writing.Inlet(thread.id, thread.cwd, _is_paused(thread.rollout), owned=True)
    mark = proof.new_mark(thread.rollout)
    # Resuming subscribes a connection, which would keep the thread loaded: hence a new one.
    if shared := daemon.connect(target.home, closing):
        writing.load(shared, thread.id)
        return _route("codex_resume_on_daemon", shared, inlet, mark)
    from axiowl.providers.codex import unattended

    return closing.enter_context(unattended.route(target.home.require(PROGRAM), env, inlet, mark))


def _is_paused(path: str | None) -> bool:
    with suppress(OSError):
        return path is not None and rollout.is_paused(path)
    return False


def _route(method: str, through: server.Server, inlet: writing.Inlet, mark: Json) -> Route:
    def write(letter: Letter) -> list[Report]:
        return writing.add(through, inlet, letter.message_id, letter.text)

    return Route(method, write, mark)


def withdraw(target: Target, letter: Letter, mark: Json, env: Mapping[str, str]) -> bool:
    home, thread_id = target.home, target.session_id

    def has_arrived() -> bool:
        path = mark.get("rollout")
        return not path or rollout.mentions(path, mark.get("start", 0), letter.message_id)

    with suppress(AxiOwlError, OSError, sqlite3.Error):
        if not (item := threads.queued_item(home, thread_id, letter.message_id)):
            return False
        with any_server(home, env) as through:
            if not writing.delete(through, thread_id, item):
                return False
            elsewhere = owners.loaded_at(home, thread_id) and not presence.ask(through, thread_id)
        # An owner in another process may have read the item just before it was deleted.
        return not wait_for(has_arrived, _PICK_UP_SECONDS if elsewhere else 0)
    return False
