"""A stand-in for `cursor-agent`.

Its traps: an unknown id, or another directory, silently starts an empty chat under the same id;
the `user` line is an echo; `-p` fires no stop hook; `create-chat` stores nothing.
"""

import argparse
import hashlib
import json
import os
import sys
import time
import uuid
from pathlib import Path

from common import BARE_ENV, emit, obey, setting
from cursor_chat import CURSOR, Chat, project_dir
from files import open_wal, publish_json, read_json
from mcp_client import McpClient

XDG = os.environ.get("XDG_CONFIG_HOME")
CONFIG = Path(os.environ.get("CURSOR_CONFIG_DIR") or (f"{XDG}/cursor" if XDG else CURSOR))
WORKSPACE = str(Path.cwd())
APPROVALS = project_dir(WORKSPACE) / "mcp-approvals.json"
MCP = McpClient(CURSOR / "mcp.json", "Cursor", BARE_ENV)
SCHEMA = """
    CREATE TABLE IF NOT EXISTS meta (key TEXT PRIMARY KEY, value TEXT);
    CREATE TABLE IF NOT EXISTS blobs (id TEXT PRIMARY KEY, data BLOB);
"""


class CliChat(Chat):
    def __init__(self, chat_id, model):
        self.folder = CONFIG / "chats" / hashlib.md5(WORKSPACE.encode()).hexdigest() / chat_id
        self.db = open_wal(self.folder / "store.db", SCHEMA)
        row = self.db.execute("SELECT value FROM meta WHERE key = '0'").fetchone()
        now = int(time.time() * 1000)
        blank = {"agentId": chat_id, "name": "New Agent", "createdAt": now, "lastUsedModel": "auto"}
        self.meta = json.loads(bytes.fromhex(row[0])) if row else blank
        self.meta["blobEncryptionKey"] = "secret-key"
        self.meta["lastUsedModel"] = model or self.meta["lastUsedModel"]
        blobs = self.db.execute("SELECT data FROM blobs ORDER BY rowid")
        messages = [json.loads(data) for (data,) in blobs]
        super().__init__(chat_id, WORKSPACE, self.meta["lastUsedModel"], MCP, messages)
        self.save()

    def save(self):
        self.db.execute("REPLACE INTO meta VALUES ('0', ?)", [json.dumps(self.meta).encode().hex()])
        times = {"createdAtMs": self.meta["createdAt"], "updatedAtMs": int(time.time() * 1000)}
        publish_json(self.folder / "meta.json", {"cwd": WORKSPACE, **times})

    def remember(self, message):
        super().remember(message)
        self.meta["latestRootBlobId"] = blob = uuid.uuid4().hex
        self.db.execute("INSERT INTO blobs VALUES (?, ?)", (blob, json.dumps(message).encode()))
        self.save()

    def may_call(self, tool):
        allowed = read_json(CONFIG / "cli-config.json").get("permissions", {}).get("allow", [])
        return f"Mcp(axiowl:{tool})" in allowed and (self.interactive or APPROVALS.exists())


class Terminal:
    def __init__(self, chat_id, model):
        self.chat = CliChat(chat_id, model)

    def prompt(self, _chat_id, text):
        self.chat.turns.add(self.chat.prompt, text)

    def abort(self, _chat_id):
        self.chat.abort()

    def switch(self, chat_id):
        """`/clear` for a new id, and the resume picker for a stored one."""
        self.leave()
        self.chat = CliChat(chat_id, None)

    def leave(self):
        self.chat.turns.finish()
        self.chat.db.close()


def run_headless(options):
    if not options.trust:
        sys.exit("Workspace trust required")
    if setting("logged_out"):
        sys.exit("Authentication required")
    text = sys.stdin.read().strip()
    chat = CliChat(options.resume or str(uuid.uuid4()), options.model)
    chat.interactive = False
    about = {"session_id": chat.id}
    emit({"type": "system", "subtype": "init", "cwd": WORKSPACE, "model": chat.model, **about})
    echo = {"role": "user", "content": [{"type": "text", "text": text}]}
    emit({"type": "user", "message": echo, **about})
    if setting("over_quota"):
        sys.exit("You have hit your usage limit")
    status = chat.prompt(text)
    chat.db.close()
    if status != "completed":
        sys.exit("The model failed")
    emit({"type": "result", "subtype": "success", "is_error": False, **about})


def main(arguments):
    if arguments == ["--version"]:
        print("2026.09.10-standin")
    elif arguments == ["create-chat"]:
        print(uuid.uuid4())
    elif arguments == ["mcp", "enable", "axiowl"]:
        APPROVALS.parent.mkdir(parents=True, exist_ok=True)
        APPROVALS.write_text('["axiowl"]')
    else:
        parser = argparse.ArgumentParser(allow_abbrev=False)  # so `--force` is an error
        parser.add_argument("-p", action="store_true")
        parser.add_argument("--trust", action="store_true")
        parser.add_argument("--output-format", choices=["stream-json"])
        parser.add_argument("--resume")
        parser.add_argument("--model")
        options = parser.parse_args(arguments)
        if options.p:
            run_headless(options)
        else:
            obey(terminal := Terminal(options.resume, options.model))
            terminal.leave()


main(sys.argv[1:])
