"""The agent hosts that run now, from the files in which they announce themselves."""

import json
import socket
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from axiowl.providers.edge import Problem
from axiowl.providers.plumbing.fields import dig, text_at
from axiowl.providers.vscode import editions
from axiowl.system import sockets
from axiowl.system.processes import is_running

_SCHEMA = 2
_LOOPBACK = {
    **dict.fromkeys(("127.0.0.1", "localhost", "0.0.0.0"), "127.0.0.1"),
    **dict.fromkeys(("::1", "::"), "::1"),
}


class Endpoint(NamedTuple):
    file: Path
    address: str | tuple[str, int]
    token: str

    def __repr__(self) -> str:
        return f"Endpoint({self.file})"  # the token is a secret

    def connect(self, timeout: float) -> sockets.Stream:
        if isinstance(self.address, str):
            return sockets.connect(self.address, timeout)
        return socket.create_connection(self.address, timeout)


def running(env: Mapping[str, str]) -> Iterator[Endpoint | Problem]:
    known = set()
    for edition in editions.in_use(env):
        folder = edition.data / "agent-host" / "local-endpoint"
        # Earlier builds kept every entry in the one list of metadata.json.
        for file in (*sorted(folder.glob("entries/*.json")), folder / "metadata.json"):
            try:
                content = json.loads(file.read_bytes())
                for entry in content if isinstance(content, list) else [content]:
                    if (endpoint := _endpoint(file, entry)) and endpoint.address not in known:
                        known.add(endpoint.address)
                        yield endpoint
            except (FileNotFoundError, NotADirectoryError):
                continue
            except (OSError, ValueError, RecursionError) as error:
                yield Problem(str(file), str(error))


def _endpoint(file: Path, entry: Any) -> Endpoint | None:
    """None if its host has gone. Raises ValueError if it cannot be used."""
    if not isinstance(pid := dig(entry, "pid"), int):
        raise ValueError("it names no process")
    if not is_running(pid):
        return None
    if entry.get("schemaVersion") != _SCHEMA:
        raise ValueError(f"AxiOwl reads only version {_SCHEMA} of this file's schema")
    token = text_at(entry, "connectionToken")
    match entry.get("endpoint"):
        case {"type": "socket", "path": str(path)}:
            return Endpoint(file, path, token)
        case {"type": "tcp", "host": str(host), "port": int(port)} if 0 < port < 1 << 16:
            if host not in _LOOPBACK:
                raise ValueError("the agent host does not listen on loopback")
            return Endpoint(file, (_LOOPBACK[host], port), token)
    raise ValueError("it names no endpoint that AxiOwl knows")
