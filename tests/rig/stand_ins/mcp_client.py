"""How a stand-in calls AxiOwl's tools."""

import itertools
import json
import subprocess
import threading

from files import read_json


class McpClient:
    """One server process for all of a program's conversations, started at the first call."""

    def __init__(self, config_file, client_name, env, *, discovers=False):
        self._config_file, self._name, self._env = config_file, client_name, env
        self._discovers, self._server, self._envelope = discovers, None, {}
        self._ids, self._lock = itertools.count(1), threading.Lock()

    def call(self, tool, arguments, meta):
        with self._lock:
            if self._server is None:
                self._start()
            reply = self._ask(
                "tools/call", name=tool, arguments=arguments, _meta=meta | self._envelope
            )
        if "error" in reply:
            return json.dumps(reply["error"])
        return "\n".join(part["text"] for part in reply["result"]["content"])

    def _start(self):
        entry = read_json(self._config_file)["mcpServers"]["axiowl"]
        self._server = subprocess.Popen(
            [entry["command"], *entry["args"]],
            env=self._env | entry.get("env", {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        client = {"name": self._name, "version": "1.0.0"}
        if self._discovers:
            meta = {
                "io.modelcontextprotocol/clientCapabilities": {},
                "io.modelcontextprotocol/clientInfo": client,
                "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            }
            # `agy` was seen to fall back on `initialize` when a server did not know this.
            if "result" in self._ask("server/discover", _meta=meta):
                self._envelope = meta
                return
        self._ask("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        self._write({"method": "notifications/initialized"})

    def _write(self, message):
        self._server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._server.stdin.flush()

    def _ask(self, method, **params):
        number = next(self._ids)
        self._write({"id": number, "method": method, "params": params})
        replies = map(json.loads, self._server.stdout)
        return next(reply for reply in replies if reply.get("id") == number)
