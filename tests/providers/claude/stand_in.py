"""A stand-in for one Claude Code process: its record, its inbox and its transcript."""

import json
import os
import socket
import threading
import time
import uuid
from datetime import UTC, datetime

from axiowl.providers.claude.edge import ClaudeEdge
from axiowl.providers.edge import Letter, Target


class Heard:
    """The worker's side of `Events`."""

    def __init__(self):
        self.reports, self.replies = [], []

    def report(self, message_id, report):
        self.reports.append((message_id, report))

    def reply(self, provider, session_id, to, text):
        self.replies.append((session_id, to, text))


def letter(text="Please run the tests.", sender_id="agent-web", sender_name="web"):
    message_id = str(uuid.uuid4())
    return Letter(message_id, f"{message_id}\n{text}", sender_id, sender_name)


def stamp(at=None):
    return datetime.fromtimestamp(at or time.time(), UTC).isoformat()


class StandIn:
    """It reads whatever it is sent, and confirms nothing unless the test appends a row."""

    def __init__(self, sandbox, pid=None):
        self.root = sandbox.home / ".claude"
        self.workspace = sandbox.workspace
        self.pid = pid or os.getpid()
        self.id = str(uuid.uuid4())
        self.frames = []
        self.address = sandbox.directory("run/cc-socks") / f"{self.pid}.sock"
        self._inbox = socket.socket(socket.AF_UNIX)
        self._inbox.bind(str(self.address))
        self._inbox.listen()
        threading.Thread(target=self._read, daemon=True).start()
        self.record_file = sandbox.directory("home/.claude/sessions") / f"{self.pid}.json"
        self._record = {
            "cwd": str(self.workspace),
            "status": "idle",
            "peerProtocol": 1,
            "startedAt": time.time() * 1000,
            "messagingSocketPath": str(self.address),
        }
        self.publish()

    def _read(self):
        while True:
            try:
                connection, _ = self._inbox.accept()
            except OSError:
                return
            with connection, connection.makefile("rb") as lines:
                self.frames.extend(map(json.loads, lines))

    def close_inbox(self):
        if self._inbox.fileno() >= 0:
            self.address.unlink(missing_ok=True)
            self._inbox.close()

    def publish(self, **changes):
        self._record |= changes
        self.record_file.write_text(json.dumps(self._record | {"sessionId": self.id}))

    @property
    def transcript(self):
        return self.root / "projects" / "any-slug" / f"{self.id}.jsonl"

    @property
    def target(self):
        return Target("claude_code_cli", self.id, ClaudeEdge().home(), "", str(self.workspace))

    def append(self, *rows):
        self.transcript.parent.mkdir(parents=True, exist_ok=True)
        with self.transcript.open("a") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)

    def typed(self, text, at=None, **more):
        row = {"type": "user", "message": {"content": text}, "origin": {"kind": "human"}}
        return row | {"cwd": str(self.workspace), "timestamp": stamp(at), **more}


def queued(frame):
    row = {"type": "queue-operation", "operation": "enqueue", "timestamp": stamp()}
    return row | {"content": frame["message"]["content"]}


def read(frame, **more):
    origin = {"kind": "peer", "msg_id": frame["msg_id"]}
    return {"type": "user", "message": frame["message"], "origin": origin, **more}


def said(text, stop_reason="end_turn", **more):
    message = {"content": [{"type": "text", "text": text}], "stop_reason": stop_reason}
    return {"type": "assistant", "message": message, **more}


TURN_END = {"type": "system", "subtype": "turn_duration"}


def answer(frame, *lines):
    """Write to the socket that a frame came from, and wait until it has all been taken."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(frame["from"].removeprefix("uds:"))
        for line in lines:
            connection.sendall(
                line if isinstance(line, bytes) else f"{json.dumps(line)}\n".encode()
            )
        connection.shutdown(socket.SHUT_WR)
        connection.recv(1)


def notice(frame, status, **more):
    kind = {"type": "control", "action": "peer_message_status"}
    return kind | {"status": status, "orig_msg_id": frame["msg_id"], **more}
