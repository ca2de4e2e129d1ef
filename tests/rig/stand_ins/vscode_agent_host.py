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
import uuid
from datetime import UTC, datetime
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit

import common
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve, unix_serve

ROOT = "ahp-root://"
DATA = Path(sys.argv[1])
SAVED = DATA / "agent-host" / "sessions.json"
IDLE, RUNNING, NEEDS_INPUT, ARCHIVED = 1, 8, 24, 64
PAGE = 2


class RpcError(Exception):
    def __init__(self, code, message, **data):
        self.error = {"code": code, "message": message, "data": data}


def now():
    return datetime.now(UTC).isoformat().replace("+00:00", "Z")


class Session:
    """A session with its one chat. `record` is what outlives the process."""

    def __init__(self, host, record):
        self.host, self.record = host, record
        self.name = record["resource"].partition(":/")[2]
        self.active, self.queue, self.approval, self.tools = None, [], None, None

    def summary(self):
        activity = NEEDS_INPUT if self.approval else RUNNING if self.active else IDLE
        shown = ("resource", "provider", "title", "workingDirectories", "defaultChat", "_meta")
        return {key: self.record[key] for key in shown} | {
            "status": activity | (ARCHIVED if self.record.get("archived") else 0),
            "modifiedAt": now(),
        }

    def state(self):
        config = {"values": {"autoApprove": "default"} | self.record["config"]}
        chats = [{"resource": self.record["defaultChat"]}]
        return self.summary() | {"lifecycle": "ready", "chats": chats, "config": config}

    def chat_state(self, window):
        turns = self.record["turns"]
        state = {
            "history" if common.setting("fault") == "reshape" else "turns": turns[-window:],
            "turnsNextCursor": "older" if 0 < window < len(turns) else None,
            "activeTurn": self.active,
            "queuedMessages": self.queue,
            "draft": self.record.get("draft"),
        }
        return {key: value for key, value in state.items() if value is not None}

    def act(self, action):
        """Apply a client's action. Returns why it is rejected, if it is."""
        match action:
            case {"type": "chat/pendingMessageSet", "kind": "queued", "id": str(id), "message": m}:
                if not isinstance(m.get("text"), str) or "kind" not in m.get("origin", {}):
                    return "malformed message"
                if common.setting("fault") == "reject" or self.record.get("archived"):
                    return "the chat is read-only"
                if common.setting("fault") != "lose" and not self.record["_meta"]:
                    self.queue = [
                        *(p for p in self.queue if p["id"] != id),
                        {"id": id, "message": m},
                    ]
            case {"type": "chat/pendingMessageRemoved", "kind": "queued", "id": str(id)}:
                if all(pending["id"] != id for pending in self.queue):
                    return "no such pending message"
                self.queue = [pending for pending in self.queue if pending["id"] != id]
            case {"type": "chat/turnStarted", "message": dict(message)}:
                if self.active:
                    return "a turn is in progress"
                self.record["draft"] = None
                self.begin(message)
            case {"type": "chat/toolCallConfirmed"} if self.approval:
                self.approval.set()
            case {"type": "chat/draftChanged"}:
                self.record["draft"] = action.get("draft")
            case {"type": "session/titleChanged", "title": str(title)}:
                self.record["title"] = title
            case {"type": "session/isArchivedChanged", "isArchived": bool(archived)}:
                self.record["archived"] = archived
            case _:
                return "not an action that a client may dispatch here"
        return None

    def advance(self):
        if self.queue and not self.active and common.setting("fault") != "stall":
            pending = self.queue.pop(0)
            self.announce("chat/pendingMessageRemoved", kind="queued", id=pending["id"])
            self.begin(pending["message"], queuedMessageId=pending["id"])

    def announce(self, kind, /, **fields):
        self.host.broadcast(self.record["defaultChat"], {"type": kind, **fields})

    def begin(self, message, **cause):
        turn = {"id": str(uuid.uuid4()), "startedAt": now(), "message": message}
        self.active = turn | {"responseParts": []}
        self.announce("chat/turnStarted", turnId=turn["id"], message=message, **cause)
        threading.Thread(target=self.run_turn, args=(message,), daemon=True).start()

    def run_turn(self, message):
        try:
            words, ending = self.think(message), "complete"
        except common.ModelError:
            words, ending = "", "error"
        with self.host.lock:
            parts = [{"kind": "markdown", "id": "1", "content": words}]
            self.record["turns"].append(self.active | {"responseParts": parts, "state": ending})
            self.announce("chat/turnComplete", turnId=self.active["id"])
            self.active = None
            self.advance()
            self.host.save()

    def think(self, message):
        if message["text"].startswith("!"):
            return self.use_tool("bash", {"command": message["text"][1:]})
        history = []
        for turn in self.record["turns"]:
            history += [{"role": "user", "content": turn["message"]["text"]}, {"role": "assistant"}]
        history.append({"role": "user", "content": message["text"]})
        model = message.get("model", {"id": "m1"})["id"]
        while "tool_calls" in (said := common.ask_model(self.record["resource"], model, history)):
            history += [said, {"role": "tool", "content": self.use_tool(*common.tool_call(said))}]
        return said["content"]

    def use_tool(self, name, arguments):
        env = os.environ | {"COPILOT_AGENT_SESSION_ID": self.name}
        if name != "bash":
            # The workbench hands its MCP servers to the runtime, which starts one a session.
            handed = DATA / "agent-host" / f"mcp-{self.name}.json"
            servers = common.read_json(DATA / "User" / "mcp.json")["servers"]
            handed.write_text(json.dumps({"mcpServers": servers}))
            self.tools = self.tools or common.McpClient(handed, "copilot-cli", env)
            return self.tools.call(name, arguments, {"progressToken": 1})
        if arguments["command"].startswith("touch"):
            self.approval = threading.Event()
            self.approval.wait()
            self.approval = None
        folder = urlsplit(self.record["workingDirectories"][0]).path
        return common.run_shell(arguments["command"], folder, env)


class Host:
    def __init__(self):
        self.lock = threading.RLock()
        self.sessions = [Session(self, record) for record in common.read_json(SAVED)]
        self.subscriptions = {}
        self.sequence = 0

    def save(self):
        SAVED.with_suffix(".tmp").write_text(json.dumps([s.record for s in self.sessions]))
        SAVED.with_suffix(".tmp").replace(SAVED)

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
        version = common.setting("version") or "0.10.0"
        if channel != ROOT or version not in protocolVersions:
            raise RpcError(-32005, "unsupported protocol version", supportedVersions=[version])
        client.client_id, self.subscriptions[client] = clientId, set()
        return {"protocolVersion": version, "serverSeq": self.sequence, "snapshots": []}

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
        scheme = "ahp-session" if common.setting("version") == "1.0.0" else provider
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
    entry |= {"protocolVersion": "0.10.0", "connectionToken": token, "endpoint": endpoint}
    identity = hashlib.sha256(f"editor\0{os.getpid()}\0{instance}".encode()).hexdigest()
    file = DATA / "agent-host" / "local-endpoint" / "entries" / f"{identity}.json"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.with_suffix(".tmp").write_text(json.dumps(entry))
    file.with_suffix(".tmp").replace(file)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    common.emit(entry)
    sys.stdin.read()  # its editor quits by closing this
    file.unlink()
    with host.lock:
        os._exit(0)


main()
