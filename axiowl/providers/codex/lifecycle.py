"""Creating, naming and opening threads."""

import re
import sqlite3
from collections.abc import Mapping, Sequence
from pathlib import Path

from axiowl.errors import AxiOwlError, UsageError
from axiowl.providers.codex import replies, routes, server, threads
from axiowl.providers.codex.home import FAMILY, PROGRAM
from axiowl.providers.edge import CLOSED, Home, Session, Target
from axiowl.providers.plumbing import holder
from axiowl.providers.plumbing.commands import same_conversation

_THREAD_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def create(home: Home, name: str, workspace: Path, env: Mapping[str, str]) -> Session:
    """Naming an empty thread stores it, with no call to a model."""
    # Not on the daemon, which would keep the thread loaded for another minute.
    with server.private(home.require(PROGRAM), env) as private:
        started = replies.read(replies.Started, private.call("thread/start", cwd=str(workspace)))
        if started is None:
            raise AxiOwlError("Codex did not say which thread it started", "Run `axiowl doctor`.")
        private.call("thread/name/set", threadId=started.thread.id, name=name)
    thread = _confirmed(home, started.thread.id, name)
    return thread.session()._replace(presence=CLOSED._replace(bypassed=thread.bypassed))


def rename(target: Target, name: str, env: Mapping[str, str]) -> None:
    with routes.any_server(target.home, env) as through:
        through.call("thread/name/set", threadId=target.session_id, name=name)
    _confirmed(target.home, target.session_id, name)


def _confirmed(home: Home, thread_id: str, name: str) -> threads.Thread:
    try:
        thread = threads.find(home, thread_id)
    except sqlite3.Error as error:
        raise AxiOwlError(": ".join(threads.unreadable(home, error))) from None
    if thread is None or thread.name != name.strip():
        cause = f"Codex's own list does not show thread {thread_id} under that name"
        raise AxiOwlError(cause, "Run `axiowl doctor`.")
    return thread


def open_command(target: Target, args: Sequence[str]) -> list[str]:
    thread_id = target.session_id
    kept = same_conversation(args, thread_id, selectors=("resume",), switches=("--last", "fork"))
    kept = [argument for argument in kept if argument != thread_id]
    if other := next(filter(_THREAD_ID.fullmatch, kept), None):
        raise UsageError(
            f"{other} is another conversation than this name's, {thread_id}",
            "Leave it out, or move the name first with `axiowl registry rebind`.",
        )
    if holder.is_held(FAMILY, thread_id):
        raise AxiOwlError("a resumed turn is running in that thread", "Try again when it ends.")
    return [target.home.require(PROGRAM), "resume", thread_id, *kept]
