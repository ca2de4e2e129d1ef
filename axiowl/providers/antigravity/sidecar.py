"""The bridge that the app runs as a sidecar: `python -m ...sidecar ADDRESS_PREFIX`.

Only a sidecar is given the token that `agentapi` needs, and the token never leaves it.
"""

import os
import signal
import socketserver
import sys
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from axiowl import __version__
from axiowl.model import Json
from axiowl.providers.antigravity import agentapi, places
from axiowl.providers.plumbing.bridge import roster
from axiowl.providers.plumbing.bridge.frames import Channel

assert sys.platform != "win32"  # `install` gives it no sidecar

_PATIENCE_SECONDS = 120
_CHECK_SECONDS = 2


class _Request(BaseModel, strict=True):
    op: Literal["sessions", "ready", "send"]
    session: str = Field("", pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")
    text: str = ""


def _reply_to(frame: Json) -> Json:
    try:
        request = _Request.model_validate(frame)
    except ValidationError:
        return {"error": "the sidecar knows no such request", "declined": "refused"}
    if request.op == "sessions":
        return {"result": {"sessions": []}}  # `agentapi` lists none; the edge reads the files
    if request.op == "send":
        return {"result": agentapi.send(request.session, request.text)}
    if obstacle := agentapi.obstacle(request.session):
        return {"error": obstacle, "declined": "not_now"}
    return {"result": {}}


class _Connection(socketserver.BaseRequestHandler):
    def handle(self) -> None:
        channel = Channel(self.request)
        with suppress(OSError):  # which is also how a client's leaving shows
            while True:
                reply = _reply_to(channel.read(_PATIENCE_SECONDS))
                channel.write({"axiowl": __version__, **reply}, _PATIENCE_SECONDS)


def serve(prefix: str) -> None:
    """Serve until told to stop, orphaned, or cut off. The app restarts a sidecar that exits."""
    app, address = os.getppid(), Path(roster.address_for(places.BRIDGE, prefix))
    for number in (signal.SIGINT, signal.SIGTERM):  # a background parent hands SIGINT down ignored
        signal.signal(number, signal.default_int_handler)
    os.umask(0o077)
    address.parent.mkdir(parents=True, exist_ok=True)
    try:
        server = socketserver.ThreadingUnixStreamServer(str(address), _Connection)
        server.daemon_threads, server.timeout = True, _CHECK_SECONDS
        while os.getppid() == app and address.exists():
            server.handle_request()
    except KeyboardInterrupt:
        return
    finally:
        address.unlink(missing_ok=True)


if __name__ == "__main__":
    serve(sys.argv[1])
