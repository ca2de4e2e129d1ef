"""Stands in for VS Code's agent host, from the published Agent Host Protocol. It is strict.

Its traps: a write to an unknown chat gets no answer at all; one to an external session is echoed
and lost; a message that names no model or agent runs on the defaults; a leading "!" runs a
command; the catalogue comes in pages of two, and a chat in a window of its last turns.
The setting `fault` adds more: "reject", "lose" (echo, then drop), "mute" (take, and do not echo),
"stall" (queue, and never start) and "reshape" (a changed schema).
"""

import hashlib
import inspect
import json
import os
import secrets
import sys
import threading
from http import HTTPStatus
from pathlib import Path

import common
from files import publish_json, read_json
from vscode_hosted_session import Session
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve, unix_serve

ROOT = "ahp-root://"
DATA = Path(sys.argv[1])
SAVED = DATA / "agent-host" / "sessions.json"
PAGE = 2


class RpcError(Exception):
    def __init__(self, code, message, **data):
        self.error = {"code": code, "message": message, "data": data}


def version():
    return common.setting("version") or "0.10.0"


class Host:
    data = DATA

    def __init__(self):
        self.lock = threading.RLock()
        self.sessions = [Session(self, record) for record in read_json(SAVED)]
        self.subscriptions = {}
        self.sequence = 0

    def save(self):
        publish_json(SAVED, [session.record for session in self.sessions])

    def owner(self, channel):
        owns = (
            s for s in self.sessions if channel in (s.record["resource"], s.record["defaultChat"])
        )
        return next(owns, None)

    def broadcast(self, channel, action, only=None, **envelope):
        self.sequence += 1
        params = {"channel": channel, "action": action, "serverSeq": self.sequence, **envelope}
        for client, channels in list(self.subscriptions.items()):
            if channel in channels and only in (None, client):
                self.say(client, {"method": "action", "params": params})

    def say(self, client, message):
        try:
            client.send(json.dumps({"jsonrpc": "2.0", **message}))
        except ConnectionClosed:
            self.subscriptions.pop(client, None)

    def converse(self, client):
        client.client_id = None
        try:
            for frame in client:
                message = json.loads(frame)
                assert isinstance(frame, str) and message["jsonrpc"] == "2.0"
                with self.lock:
                    self.answer(client, message)
        except ConnectionClosed:
            pass
        finally:
            self.subscriptions.pop(client, None)

    def answer(self, client, message):
        try:
            if (client.client_id is None) != (message["method"] == "initialize"):
                raise RpcError(-32600, "initialize must come first, and once")
            if not (method := getattr(self, f"on_{message['method']}", None)):
                raise RpcError(-32601, "no such method")
            try:
                call = inspect.signature(method).bind(client, **message["params"])
            except TypeError as error:
                raise RpcError(-32602, str(error)) from None
            reply = {"result": method(*call.args, **call.kwargs)}
        except RpcError as refusal:
            reply = {"error": refusal.error}
        if "id" in message:
            self.say(client, {"id": message["id"], **reply})

    def on_initialize(self, client, channel, protocolVersions, clientId, clientInfo=None):
        if channel != ROOT or version() not in protocolVersions:
            raise RpcError(-32005, "unsupported protocol version", supportedVersions=[version()])
        client.client_id, self.subscriptions[client] = clientId, set()
        return {"protocolVersion": version(), "serverSeq": self.sequence, "snapshots": []}

    def on_listSessions(self, _client, channel, limit=PAGE, cursor="0"):
        if channel != ROOT:
            raise RpcError(-32602, "not the root channel")
        end = int(cursor) + min(limit, PAGE)
        page = {"items": [session.summary() for session in self.sessions[int(cursor) : end]]}
        return page | ({"nextCursor": str(end)} if end < len(self.sessions) else {})

    def on_subscribe(self, client, channel, view=None):
        if not (session := self.owner(channel)):
            raise RpcError(-32001, "session not found")
        self.subscriptions[client].add(channel)
        is_chat = channel == session.record["defaultChat"]
        state = session.chat_state((view or {}).get("turns", 0)) if is_chat else session.state()
        return {"snapshot": {"resource": channel, "state": state, "fromSeq": self.sequence}}

    def on_createSession(self, _client, channel, provider, workingDirectories, config=(), _meta=()):
        scheme = "ahp-session" if version() == "1.0.0" else provider
        if not channel.startswith(f"{scheme}:/") or self.owner(channel):
            raise RpcError(-32602, "not a new session's URI")
        record = {
            "resource": channel,
            "provider": provider,
            "title": "",
            "workingDirectories": workingDirectories,
            "defaultChat": f"ahp-chat://default/{secrets.token_urlsafe()}",
            "config": dict(config),
            "_meta": dict(_meta),
            "turns": [],
        }
        self.sessions.append(session := Session(self, record))
        runtime = common.HOME / ".copilot" / "session-state" / session.name
        runtime.mkdir(parents=True)
        (runtime / "workspace.yaml").write_text("client_name: vscode-agent-host\n")
        (runtime / "events.jsonl").touch()
        self.save()

    def on_dispatchAction(self, client, channel, clientSeq, action):
        if not (session := self.owner(channel)):
            return
        is_chat = channel == session.record["defaultChat"]
        on_its_channel = action["type"].startswith("chat/") == is_chat
        rejection = session.act(action) if on_its_channel else "wrong channel"
        origin = {"clientId": client.client_id, "clientSeq": clientSeq}
        if rejection:
            self.broadcast(channel, action, client, origin=origin, rejectionReason=rejection)
        elif common.setting("fault") == "mute":
            client.close_socket()
        else:
            self.broadcast(channel, action, origin=origin)
        session.advance()
        self.save()


def main():
    host, token, instance = Host(), secrets.token_urlsafe(), secrets.token_hex(4)

    def check_token(connection, request):
        allowed = request.path == f"/?tkn={token}"
        return None if allowed else connection.respond(HTTPStatus.FORBIDDEN, "Forbidden")

    options = {"process_request": check_token, "max_size": None}
    if common.setting("tcp"):
        server = serve(host.converse, "127.0.0.1", 0, **options)
        endpoint = {"type": "tcp", "host": "127.0.0.1", "port": server.socket.getsockname()[1]}
    else:
        endpoint = {"type": "socket", "path": f"{os.environ['TMPDIR']}/{instance}.sock"}
        server = unix_serve(host.converse, endpoint["path"], **options)
    entry = {"schemaVersion": 2, "type": "editor", "pid": os.getpid(), "instanceId": instance}
    entry |= {"protocolVersion": version(), "connectionToken": token, "endpoint": endpoint}
    identity = hashlib.sha256(f"editor\0{os.getpid()}\0{instance}".encode()).hexdigest()
    file = DATA / "agent-host" / "local-endpoint" / "entries" / f"{identity}.json"
    publish_json(file, entry)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    common.emit(entry)
    sys.stdin.read()  # its editor quits by closing this
    file.unlink()
    with host.lock:
        os._exit(0)


main()
