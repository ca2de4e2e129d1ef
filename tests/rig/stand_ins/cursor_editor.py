"""A stand-in for the Cursor editor, with a Desktop Bridge if `desktop_bridge` is set.

Its traps: the bridge's file outlives a crash; one MCP server serves every chat and is told of
none; a transcript holds only the ends of turns, so proof has to come from the database.
"""

import json
import os
import socketserver
import tempfile
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler
from pathlib import Path

from common import HOME, obey, setting
from cursor_chat import CURSOR, Chat
from files import open_wal, publish_json
from mcp_client import McpClient

BASE = "Library/Application Support" if os.uname().sysname == "Darwin" else ".config"
SCHEMA = """
    CREATE TABLE IF NOT EXISTS ItemTable (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
    CREATE TABLE IF NOT EXISTS cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
    CREATE TABLE IF NOT EXISTS composerHeaders (composerId TEXT PRIMARY KEY, workspaceId TEXT,
        createdAt INTEGER, lastUpdatedAt INTEGER, isArchived INTEGER, isSubagent INTEGER,
        recency INTEGER, checkpointAt INTEGER, value TEXT);
"""
DB = open_wal(HOME / BASE / "Cursor/User/globalStorage/state.vscdb", SCHEMA)
DB_LOCK = threading.Lock()
MCP = McpClient(CURSOR / "mcp.json", "cursor-vscode", {"HOME": str(HOME)})
TOKEN = uuid.uuid4().hex


def sql(statement, *values):
    with DB_LOCK:
        return DB.execute(statement, values).fetchall()


def put(key, value):
    sql("INSERT INTO cursorDiskKV VALUES (?, ?)", key, json.dumps(value))


class EditorChat(Chat):
    def __init__(self, chat_id):
        ((data,),) = sql("SELECT value FROM cursorDiskKV WHERE key = ?", f"composerData:{chat_id}")
        self.data = json.loads(data)
        super().__init__(chat_id, self.data["cwd"], self.data["model"], MCP, self.data["messages"])

    def transcribe(self, role, text):
        pass

    def remember(self, message):
        super().remember(message)
        bubble = {"bubbleId": str(uuid.uuid4()), "type": 1 if message["role"] == "user" else 2}
        put(f"bubbleId:{self.id}:{bubble['bubbleId']}", bubble | {"text": message.get("content")})
        self.data["fullConversationHeadersOnly"].append(bubble)
        self.set_status("generating")

    def set_status(self, status):
        self.data["status"] = status
        put(f"composerData:{self.id}", self.data)
        now = int(time.time() * 1000)
        sql("UPDATE composerHeaders SET lastUpdatedAt = ? WHERE composerId = ?", now, self.id)


class Editor:
    def __init__(self):
        self.chats = {
            id_: EditorChat(id_) for (id_,) in sql("SELECT composerId FROM composerHeaders")
        }

    def new(self, chat_id, workspace, model, parent):
        data = {"status": "none", "fullConversationHeadersOnly": [], "messages": []}
        put(f"composerData:{chat_id}", data | {"cwd": workspace, "model": model})
        value = {
            "name": f"Chat {chat_id[:8]}",
            "workspaceIdentifier": {"uri": {"fsPath": workspace}},
        }
        if parent:
            value["subagentInfo"] = {"parentComposerId": parent}
        now = int(time.time() * 1000)
        row = (chat_id, "w", now, now, 0, bool(parent), now, None, json.dumps(value))
        sql("INSERT INTO composerHeaders VALUES (?,?,?,?,?,?,?,?,?)", *row)
        self.chats[chat_id] = EditorChat(chat_id)

    def prompt(self, chat_id, text):
        self.chats[chat_id].turns.add(self.chats[chat_id].prompt, text)

    def abort(self, chat_id):
        self.chats[chat_id].abort()

    def bridge_answer(self, request):
        if request == {"type": "listThreads"}:
            hidden = setting("unlisted_threads")
            return {"threads": [] if hidden else [{"id": id_, "title": ""} for id_ in self.chats]}
        chat = self.chats.get(request["threadId"])
        if chat is None:
            return {"status": "unknown-thread"}
        if scripted := setting("bridge_answer"):  # and the text goes nowhere
            return scripted
        chat.aborted = chat.aborted or bool(request["force"])
        status = "queued" if chat.turns.busy else "submitted"
        self.prompt(chat.id, request["text"])
        return {"status": status, "threadId": chat.id, "windowId": 1}


class BridgeHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        if self.headers["authorization"] != f"Bearer {TOKEN}":
            self.send_error(401)
        elif len(body) > 256 * 1024:
            self.send_error(413)
        else:
            reply = json.dumps(editor.bridge_answer(json.loads(body))).encode()
            self.send_response(200)
            self.send_header("transfer-encoding", "chunked")
            self.end_headers()
            self.wfile.write(b"%x\r\n%b\r\n0\r\n\r\n" % (len(reply), reply))

    def log_message(self, *_):
        pass


def start_bridge():
    address = str(Path(tempfile.mkdtemp(), "bridge"))
    server = socketserver.ThreadingUnixStreamServer(address, BridgeHandler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    descriptor = {"protocolVersion": 1, "pid": os.getpid(), "socketPath": address, "token": TOKEN}
    publish_json(CURSOR / "desktop-bridge" / f"{os.getpid()}.json", descriptor)


editor = Editor()
if setting("desktop_bridge"):
    start_bridge()
obey(editor)
for open_chat in editor.chats.values():
    open_chat.turns.finish()
DB.close()
