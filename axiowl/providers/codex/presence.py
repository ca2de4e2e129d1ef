"""What each loaded thread is doing."""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from axiowl.errors import AxiOwlError
from axiowl.model import Condition, Json
from axiowl.providers.codex import daemon, owners, rollout, seats, server, threads
from axiowl.providers.codex.home import FAMILY
from axiowl.providers.codex.rollout import Kind
from axiowl.providers.codex.threads import Thread
from axiowl.providers.edge import CLOSED, Home, Presence, Problem, Session
from axiowl.providers.plumbing import holder, jsonl
from axiowl.providers.plumbing.fields import text_at

_UNSTORED = "Codex has not stored this thread yet, and takes no mail for it; type a first prompt"


class Handle(NamedTuple):
    home: Home
    thread_id: str
    thread: Thread | None  # None until Codex has stored it


class Loaded(NamedTuple):
    """A thread as the server that has it loaded describes it."""

    condition: Condition
    facts: Json


def ask(asked: server.Server, thread_id: str) -> Loaded | None:
    """None if that server does not have the thread loaded. Raises NoAnswer."""
    try:
        answer = asked.call("thread/read", server.QUICK_SECONDS, threadId=thread_id)
    except server.Refusal:
        return None
    match answer:
        case {"thread": {"status": {"type": "active", "activeFlags": [_, *_]}} as facts}:
            return Loaded(Condition.BLOCKED, facts)
        case {"thread": {"status": {"type": "active"}} as facts}:
            return Loaded(Condition.BUSY, facts)
        case {"thread": {"status": {"type": "idle" | "systemError"}} as facts}:
            return Loaded(Condition.IDLE, facts)
    return None


def has_loaded(asked: server.Server, thread_id: str) -> bool:
    """Quicker than `ask`, since the server answers from memory. Raises NoAnswer."""
    with suppress(server.Refusal):
        match asked.call("thread/loaded/list", server.QUICK_SECONDS):
            case {"data": [*ids]} if thread_id in ids:
                return True
    return ask(asked, thread_id) is not None  # it may be on a later page


def live(home: Home) -> Iterator[Session | Problem]:
    loaded = owners.loaded(home)
    try:
        stored = threads.find_all(home, list(loaded)) if loaded else {}
    except sqlite3.Error as error:
        yield threads.unreadable(home, error)
        return
    # Newest first: of two threads in one seat, a name follows to the later.
    for thread_id in sorted(loaded, key=loaded.__getitem__, reverse=True):
        if session := _describe(home, thread_id, stored.get(thread_id), loaded[thread_id]):
            yield session


def look(home: Home, thread_id: str) -> Presence:
    loaded_at = owners.loaded_at(home, thread_id)
    try:
        thread = threads.find(home, thread_id)
    except sqlite3.Error as error:
        return Presence(Condition.INACTIVE, ": ".join(threads.unreadable(home, error)))
    session = _describe(home, thread_id, thread, loaded_at) if loaded_at else None
    if session and session.presence:
        return session.presence
    absence = holder.RESUMED if holder.is_held(FAMILY, thread_id) else CLOSED
    bypassed = thread.bypassed if thread else None
    return absence._replace(bypassed=bypassed, handle=Handle(home, thread_id, thread))


def is_on_daemon(handle: Handle | None) -> bool:
    """If so, any number of terminals can attach to the thread."""
    return handle is not None and _ask_daemon(handle.home, handle.thread_id) is not None


def _describe(
    home: Home, thread_id: str, thread: Thread | None, loaded_at: float
) -> Session | None:
    """None if the thread only lingers, after its terminal moved on to another."""
    if thread is None:
        session, presence = _unstored(home, thread_id)
    else:
        session = thread.session()
        presence = (
            holder.RESUMED
            if holder.is_held(FAMILY, thread_id)
            else Presence(_condition(home, thread, loaded_at))
        )._replace(bypassed=thread.bypassed)
    if seat := seats.seat_of(home, thread_id, loaded_at):
        is_working = presence.condition in (Condition.BUSY, Condition.BLOCKED)
        if not is_working and seats.was_left(home, seat, loaded_at):
            return None
        fresh_since = loaded_at if seat.is_new and seat.replaces else None
        presence = presence._replace(seat=seat.name, fresh_since=fresh_since)
    pid, handle = owners.pid_of(home, thread_id, loaded_at), Handle(home, thread_id, thread)
    return session._replace(presence=presence._replace(pid=pid, handle=handle))


def _condition(home: Home, thread: Thread, loaded_at: float) -> Condition:
    """The rollout tells idle from busy. Only the daemon knows when busy is blocked."""
    try:
        last = rollout.last_turn_event(thread.rollout)
        is_unused = last is None and jsonl.size_of(thread.rollout) < rollout.TAIL_BYTES
    except OSError:
        last, is_unused = None, False
    # A turn that began before the thread was loaded died with an earlier owner.
    if is_unused or (last and (last.kind is not Kind.STARTED or last.at < loaded_at - 1)):
        return Condition.IDLE
    if loaded := _ask_daemon(home, thread.id):
        return loaded.condition
    return Condition.BUSY if last else Condition.OPEN


def _unstored(home: Home, thread_id: str) -> tuple[Session, Presence]:
    """Before its first prompt, a thread is known only to the server that has it loaded."""
    condition, facts = _ask_daemon(home, thread_id) or (Condition.INACTIVE, {})
    originator, cwd, path = (text_at(facts, key) or None for key in ("originator", "cwd", "path"))
    session = Session(
        threads.provider_of(originator),
        thread_id,
        workspace=cwd,
        transcript=path,
        retired=bool(facts.get("parentThreadId")),
    )
    detail = "" if facts else _UNSTORED
    return session, Presence(condition, detail, bypassed=threads.bypassed_by_default(home))


def _ask_daemon(home: Home, thread_id: str) -> Loaded | None:
    with suppress(AxiOwlError):
        if shared := daemon.standing(home):
            return ask(shared, thread_id)
    return None
