"""One connection to an agent host: JSON-RPC in a WebSocket, on a socket or a named pipe."""

import json
import time
import uuid
from collections.abc import Callable
from types import TracebackType
from typing import Any, Self
from urllib.parse import quote

from axiowl import __version__
from axiowl.model import Json
from axiowl.providers.plumbing.fields import dig, items_at, text_at
from axiowl.providers.plumbing.websocket import WebSocket
from axiowl.providers.vscode.agent_host.endpoints import Endpoint

ROOT = "ahp-root://"
VERSIONS = ("1.0.0", "0.10.0")

_UNSUPPORTED_VERSION = -32005


class HostError(OSError):
    """The host refused, or said something that is not its protocol."""


class Link:
    """Every failure is an OSError. `timeout` bounds each wait for the host."""

    def __init__(self, endpoint: Endpoint, timeout: float = 10.0) -> None:
        self._timeout = timeout
        self._client_id = f"axiowl-{uuid.uuid4()}"
        self._counter = 0
        self._stream = endpoint.connect(timeout)
        try:
            path = f"/?tkn={quote(endpoint.token, safe='')}"
            self._socket = WebSocket(self._stream, path, timeout)
            self.version = self._open()
        except BaseException:
            self._stream.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, _kind: type | None, _error: BaseException | None, _trace: TracebackType | None
    ) -> None:
        self._stream.close()

    def request(self, method: str, channel: str, **params: Any) -> Any:
        number = self._next_number()
        self._send({"id": number, "method": method, "params": {"channel": channel, **params}})
        reply = self._wait_for(lambda m: dig(m, "id") == number and "method" not in m)
        if dig(reply, "error", "code") == _UNSUPPORTED_VERSION:
            theirs = ", ".join(map(str, items_at(reply, "error", "data", "supportedVersions")))
            raise HostError(
                f"the agent host speaks protocol {theirs[:80]}, and AxiOwl {', '.join(VERSIONS)}"
            )
        if "error" in reply:
            cause = text_at(reply, "error", "message")[:200]
            raise HostError(f"the agent host refused {method}: {cause}")
        return reply.get("result")

    def state_of(self, channel: str, **params: Any) -> Any:
        """The channel's state now. Its actions arrive from here on."""
        return dig(self.request("subscribe", channel, **params), "snapshot", "state")

    def dispatch(self, channel: str, action: Json) -> str | None:
        """Wait for the action's echo, and return why it was rejected, if it was."""
        origin = {"clientId": self._client_id, "clientSeq": self._next_number()}
        params = {"channel": channel, "clientSeq": origin["clientSeq"], "action": action}
        self._send({"method": "dispatchAction", "params": params})
        echo = self._wait_for(
            lambda m: all(dig(m, "params", "origin", key) == origin[key] for key in origin)
        )
        rejection = dig(echo, "params", "rejectionReason")
        return None if rejection is None else str(rejection)[:200]

    def _open(self) -> str:
        greeting = self.request(
            "initialize",
            ROOT,
            protocolVersions=VERSIONS,
            clientId=self._client_id,
            clientInfo={"name": "axiowl", "version": __version__},
        )
        return text_at(greeting, "protocolVersion")

    def _next_number(self) -> int:
        self._counter += 1
        return self._counter

    def _send(self, message: Json) -> None:
        self._stream.settimeout(self._timeout)
        self._socket.send(json.dumps({"jsonrpc": "2.0", **message}))

    def _wait_for(self, wanted: Callable[[Any], bool]) -> Json:
        """The next such message. Those before it are dropped."""
        deadline = time.monotonic() + self._timeout
        while True:
            try:
                message = json.loads(self._socket.receive(deadline))
            except TimeoutError:
                raise TimeoutError("the agent host does not answer") from None
            except (ValueError, RecursionError):
                raise HostError("the agent host sent something that is not JSON") from None
            if isinstance(message, dict) and wanted(message):
                return message
