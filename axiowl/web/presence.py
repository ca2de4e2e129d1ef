"""The one page of a state root: its lock, its port, and the files by which its owner gets in."""

import errno
import json
import os
import secrets
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from axiowl import __version__, paths, settings
from axiowl.errors import AxiOwlError
from axiowl.model import Json
from axiowl.providers.plumbing.patience import wait_for
from axiowl.store import database
from axiowl.system import locks
from axiowl.team import overview

HOST, DEFAULT_PORT = "127.0.0.1", 37661
_KEY, _SIGN_IN = "ui.key", "ui.html"
_PATIENCE = 20.0

# The browser is given this file's name, because any user can read a command line.
_SIGN_IN_PAGE = """<!doctype html>
<title>AxiOwl</title>
<meta http-equiv="refresh" content="0; url={link}">
<a href="{link}">Open AxiOwl</a>
"""


class Listening(NamedTuple):
    listener: socket.socket
    key: str


def key() -> str:
    return paths.run_file(_KEY).read_text(encoding="ascii")


@contextmanager
def claim(port: int | None) -> Iterator[tuple[Json, Listening | None]]:
    """Describes the page, and gives the means to serve it unless another process does."""
    settings.current()
    database.connection()  # an unusable state root is reported here, and not in the browser
    lock = locks.try_acquire(paths.run_file(overview.UI_LOCK))
    if lock is None:
        yield _described(_running_on(port), already_running=True), None
        return
    with ExitStack() as stack:
        stack.callback(os.close, lock)
        stack.callback(_remove_files)
        _remove_files()
        listener = stack.enter_context(_listen(DEFAULT_PORT if port is None else port))
        # New for each run: an open tab offers its key to whoever has the port next.
        secret, url = secrets.token_urlsafe(32), _url(listener.getsockname()[1])
        note = {"url": url, "pid": os.getpid(), "version": __version__}
        _write_privately(paths.run_file(_KEY), secret)
        _write_privately(paths.run_file(_SIGN_IN), _SIGN_IN_PAGE.format(link=f"{url}#key={secret}"))
        _write_privately(paths.run_file(overview.UI_NOTE), json.dumps(note))
        yield _described(note, already_running=False), Listening(listener, secret)


def _url(port: int) -> str:
    return f"http://{HOST}:{port}/"


def _described(note: Json, *, already_running: bool) -> Json:
    return {
        **{fact: note[fact] for fact in ("url", "pid", "version")},
        "already_running": already_running,
        "sign_in": paths.run_file(_SIGN_IN).as_uri(),
        "key_file": str(paths.run_file(_KEY)),
    }


def _running_on(port: int | None) -> Json:
    wait_for(lambda: overview.local_service()["running"], _PATIENCE)
    if not (note := overview.local_service())["running"]:
        raise AxiOwlError("another `axiowl ui` is starting or stopping", "Try again.")
    if port and note["url"] != _url(port):
        raise AxiOwlError(
            f"the page is at {note['url']} already (pid {note['pid']})",
            "Leave out --port to open that one, or stop it first.",
        )
    return note


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        taken = error.errno == errno.EADDRINUSE
        why = "is in use by another program" if taken else f"cannot be used ({error.strerror})"
        raise AxiOwlError(
            f"port {port} {why}", "Choose another with --port; --port 0 takes any free one."
        ) from None


def _write_privately(path: Path, text: str) -> None:
    path.touch(mode=0o600, exist_ok=False)
    path.write_text(text, encoding="ascii")


def _remove_files() -> None:
    for name in (overview.UI_NOTE, _SIGN_IN, _KEY):
        paths.run_file(name).unlink(missing_ok=True)
