"""Connecting to the daemon that Codex's terminals share. It speaks WebSocket on a Unix socket."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from axiowl.providers.codex.home import PROGRAM, daemon_socket
from axiowl.providers.codex.server import CALL_SECONDS, QUICK_SECONDS, NoAnswer, Server
from axiowl.providers.edge import Home

if TYPE_CHECKING:
    import socket

NEEDS_PROXY = sys.platform == "win32"  # Codex has Unix sockets there, but Python has not


def connect(home: Home, closing: ExitStack) -> Server | None:
    """A new connection to the daemon of that Codex home, if one is listening."""
    if not os.path.lexists(daemon_socket(home.path)):
        return None
    import socket

    from axiowl.providers.plumbing.websocket import WebSocket

    try:
        stream = closing.enter_context(_open(home))
    except OSError:
        return None

    @closing.callback
    def hang_up() -> None:
        with suppress(OSError):
            stream.shutdown(socket.SHUT_RDWR)  # closing alone would not wake its reader

    try:
        websocket = WebSocket(stream, "/", QUICK_SECONDS)
    except ConnectionError:
        return None  # it is leaving, or the proxy found nobody
    except OSError as error:
        raise NoAnswer(f"Codex's daemon does not answer: {error}") from None
    stream.settimeout(CALL_SECONDS)  # a long message to a stalled daemon must not wait for ever

    def frames() -> Iterator[bytes]:
        with suppress(OSError):
            while True:
                with suppress(TimeoutError):  # a quiet daemon is a healthy one
                    yield websocket.receive()

    server = Server(websocket.send, frames(), alone=False)
    server.greet(QUICK_SECONDS)
    return server


def _open(home: Home) -> "socket.socket":
    address = daemon_socket(home.path)
    if sys.platform != "win32" and not NEEDS_PROXY:
        from axiowl.system import sockets

        return sockets.connect(str(address.resolve()), QUICK_SECONDS)  # the link may be too long
    from axiowl.system import proxies

    command = [home.require(PROGRAM), "app-server", "proxy", "--sock", str(address)]
    return proxies.connect(command, {**os.environ, **home.env})


_kept: dict[Path, tuple[Server | None, ExitStack]] = {}
_connecting = threading.Lock()


def standing(home: Home) -> Server | None:
    """The process's own connection to that daemon. It subscribes to no thread."""
    with _connecting:
        server, closing = _kept.get(home.path) or (None, ExitStack())
        if not (server and server.is_open):
            closing.close()
            with ExitStack() as attempt:
                server = connect(home, attempt)
                _kept[home.path] = server, attempt.pop_all()
        return server
