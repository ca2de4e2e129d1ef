"""A client so thin that a call's time is the server's."""

import json
import subprocess
import time
from itertools import count

import psutil

from benchmarks.plumbing.machine import Machine, Timed, new_body
from benchmarks.plumbing.timing import ms_since


class McpClient:
    """Starts a server and greets it as a harness does. `start_up_ms` ends at the list of tools."""

    def __init__(
        self, machine: Machine, *command: str, client: str = "bench", meta: dict | None = None
    ) -> None:
        self._ids, self._meta = count(1), {"_meta": meta} if meta else {}
        started = time.monotonic()
        self._server = machine.spawn(*command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        hello = {"name": client, "version": "1"}
        self._ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=hello)
        self._write(method="notifications/initialized")
        self._ask("tools/list")
        self.start_up_ms = ms_since(started)
        self.process = psutil.Process(self._server.pid)

    @classmethod
    def as_mailbox(cls, machine: Machine, name: str = "sender") -> "McpClient":
        """A running `axiowl mcp` that has answered a call before."""
        client = cls(machine, "axiowl", "mcp", "--as", name)
        client.call("axiowl_whoami")
        return client

    def call(self, tool: str, /, **arguments: object) -> Timed:
        started = time.monotonic()
        result = self._ask("tools/call", name=tool, arguments=arguments, **self._meta)
        timed = Timed(ms_since(started), result["content"][0]["text"])
        assert not result.get("isError"), f"{tool}: {timed.output}"
        return timed

    def send(self, to: str, body: str = "") -> tuple[float, str]:
        """Time `axiowl_send_message`. Also returns the message id."""
        timed = self.call("axiowl_send_message", to=to, body=body or new_body())
        return timed.ms, timed.data["message_id"]

    def close(self) -> None:
        self._server.stdin.close()
        self._server.wait()

    def _write(self, **frame: object) -> None:
        self._server.stdin.write(json.dumps({"jsonrpc": "2.0", **frame}).encode() + b"\n")
        self._server.stdin.flush()

    def _ask(self, method: str, /, **params: object) -> dict:
        self._write(id=next(self._ids), method=method, params=params)
        line = self._server.stdout.readline()
        assert b'"result"' in line, f"{method} was answered with {line[:500]!r}"
        return json.loads(line)["result"]
