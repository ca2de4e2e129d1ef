"""Each harness's own route for a message, called directly. None of AxiOwl's code is used."""

import json
import socket
import uuid

from websockets.sync.client import unix_connect

from tests.rig import Session
from tests.rig.harnesses.claude_code import ClaudeCode
from tests.rig.harnesses.codex import Codex


def claude_inbox(harness: ClaudeCode, session: Session):
    """One frame on a new connection, which is how its inbox takes them."""
    inbox = harness.record(session)["messagingSocketPath"]

    def send(body: str) -> None:
        frame = {"type": "user", "message": {"role": "user", "content": body}}
        frame |= {"msgV": 1, "msg_id": str(uuid.uuid4()), "session_id": session.id}
        with socket.socket(socket.AF_UNIX) as stream:
            stream.connect(inbox)
            stream.sendall(json.dumps(frame).encode() + b"\n")

    return send


def codex_queue(harness: Codex, session: Session, closing):
    """`thread/queue/add` on a connection that is open already, as the worker's is."""
    address = (harness.home / "app-server-control" / "app-server-control.sock").resolve()
    link = closing.enter_context(
        unix_connect(str(address), compression=None, ping_interval=None, max_queue=None)
    )

    def call(method: str, **params: object) -> None:
        number = str(uuid.uuid4())
        link.send(json.dumps({"id": number, "method": method, "params": params}))
        answer = next(frame for frame in map(json.loads, link) if frame.get("id") == number)
        assert "result" in answer, answer

    def send(body: str) -> None:
        message = {
            "clientUserMessageId": str(uuid.uuid4()),
            "input": [{"type": "text", "text": body}],
        }
        call("thread/queue/add", threadId=session.id, **message)

    client = {"name": "bench", "version": "1"}
    call("initialize", clientInfo=client, capabilities={"experimentalApi": True})
    link.send(json.dumps({"method": "initialized"}))
    return send
