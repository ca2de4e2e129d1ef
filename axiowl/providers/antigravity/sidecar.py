"""The bridge that the app runs as a sidecar: `python -m ...sidecar ADDRESS_PREFIX`.

Only a sidecar is given the token that `agentapi` needs, and the token never leaves it.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from axiowl import __version__
from axiowl.model import Json
from axiowl.providers.antigravity import agentapi, places
from axiowl.providers.plumbing.bridge import roster
from axiowl.providers.plumbing.bridge.frames import Channel
from axiowl.system import process_facts, processes, sockets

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


def _converse(stream: sockets.Stream) -> None:
    # A client's leaving shows as an OSError too.
    with closing(Channel(stream)) as channel, suppress(OSError):
        while True:
            reply = _reply_to(channel.read(_PATIENCE_SECONDS))
            channel.write({"axiowl": __version__, **reply}, _PATIENCE_SECONDS)


def _watch_app() -> Callable[[], bool]:
    """A check of whether the process that started this one still runs."""
    if sys.platform != "win32":
        parent = os.getppid()
        return lambda: os.getppid() == parent
    launchers = int(sys.prefix != sys.base_prefix)  # a venv's `python.exe` runs the real one
    app = next(iter(processes.ancestors()[launchers:]), 0)
    stamp = process_facts.start_stamp(app)
    return lambda: processes.is_running(app) and process_facts.start_stamp(app) == stamp


def serve(prefix: str) -> None:
    """Serve until told to stop, orphaned, or cut off. The app restarts a sidecar that exits."""
    app_runs, address = _watch_app(), roster.address_for(places.BRIDGE, prefix)
    for number in (signal.SIGINT, signal.SIGTERM):  # a background parent hands SIGINT down ignored
        signal.signal(number, signal.default_int_handler)
    os.umask(0o077)
    Path(address).parent.mkdir(parents=True, exist_ok=True)
    with suppress(KeyboardInterrupt), closing(sockets.Listener(address)) as listener:
        while app_runs() and listener.is_in_place():
            with suppress(TimeoutError):
                stream, _ = listener.accept(_CHECK_SECONDS)
                threading.Thread(target=_converse, args=(stream,), daemon=True).start()


if __name__ == "__main__":
    serve(sys.argv[1])
