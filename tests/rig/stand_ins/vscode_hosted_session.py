"""A session in the stand-in for VS Code's agent host: its state, its queue and its turns."""

import os
import threading
import uuid
from datetime import UTC, datetime
from urllib.parse import urlsplit

import common
from files import publish_json, read_json
from mcp_client import McpClient

IDLE, RUNNING, NEEDS_INPUT, ARCHIVED = 1, 8, 24, 64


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
            handed = self.host.data / "agent-host" / f"mcp-{self.name}.json"
            servers = read_json(self.host.data / "User" / "mcp.json")["servers"]
            publish_json(handed, {"mcpServers": servers})
            self.tools = self.tools or McpClient(handed, "copilot-cli", env)
            return self.tools.call(name, arguments, {"progressToken": 1})
        if arguments["command"].startswith("touch"):
            self.approval = threading.Event()
            self.approval.wait()
            self.approval = None
        folder = urlsplit(self.record["workingDirectories"][0]).path
        return common.run_shell(arguments["command"], folder, env)
