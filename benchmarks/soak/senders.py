"""Senders that write down exactly what they were told, and may be killed at any moment."""

import json
import subprocess
from contextlib import suppress
from typing import Any

from benchmarks.soak.checker import Send
from tests.rig import Sandbox
from tests.rig.sandbox import SCRIPTS


class Sender:
    def __init__(self, sandbox: Sandbox, name: str) -> None:
        self.sandbox, self.name = sandbox, name
        self.process: subprocess.Popen[bytes] | None = None
        self.sends: list[Send] = []

    def send(self, to: str) -> Send:
        send = Send(self.name, len(self.sends), to, "killed")
        answer = self._ask(to, send.body)
        if answer is not None:
            failed = "error" in answer
            send = send._replace(
                outcome="error" if failed else "receipt", message_id=answer.get("message_id")
            )
        self.sends.append(send)
        return send

    def kill(self) -> bool:
        process = self.process
        if process is None or process.poll() is not None:
            return False
        process.kill()
        return True

    def _start(self, *args: str) -> subprocess.Popen[bytes]:
        self.process = subprocess.Popen(
            [SCRIPTS / "axiowl", *args],
            env=self.sandbox.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        return self.process

    def _ask(self, to: str, body: str) -> dict[str, Any] | None:
        raise NotImplementedError


class CliSender(Sender):
    def _ask(self, to: str, body: str) -> dict[str, Any] | None:
        process = self._start("send", "--to", to, "--from", self.name, "--stdin", "--json")
        printed = process.communicate(body.encode())[0]
        return json.loads(printed) if printed.endswith(b"\n") else None


class McpSender(Sender):
    def _ask(self, to: str, body: str) -> dict[str, Any] | None:
        if self.process is None:
            self._start("mcp", "--as", self.name)
            client = {"name": "soak", "version": "1"}
            self._call(
                "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client
            )
        arguments = {"to": to, "body": body}
        result = self._call("tools/call", name="axiowl_send_message", arguments=arguments)
        return result and json.loads(result["content"][0]["text"])

    def _call(self, method: str, **params: object) -> Any:
        if (process := self.process) is None:
            return None
        assert process.stdin and process.stdout
        frame = {"jsonrpc": "2.0", "id": len(self.sends), "method": method, "params": params}
        with suppress(OSError):
            process.stdin.write(json.dumps(frame).encode() + b"\n")
            process.stdin.flush()
            if (line := process.stdout.readline()).endswith(b"\n"):
                return json.loads(line)["result"]
        with suppress(OSError):
            process.communicate()
        self.process = None
        return None
