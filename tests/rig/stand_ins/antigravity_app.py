"""A stand-in for the Antigravity app. It starts the sidecars that are enabled.

Its traps: only a sidecar has the token, which changes at every start; `send-message` echoes its
input, even for an unknown id; a cancelled turn fires no hook.
"""

import json
import os
import signal
import socketserver
import subprocess
import sys
import tempfile
import threading
import uuid
from pathlib import Path

from antigravity_conversation import CONFIG, GEMINI, Conversation
from common import BARE_ENV, obey, setting
from files import read_json, write_launcher

DATA = GEMINI / "antigravity"
TOKEN = str(uuid.uuid4())


class AppConversation(Conversation):
    def meta(self):
        yield from super().meta()
        yield "root_conversation_id", self.parent or self.id


class App:
    def __init__(self):
        stored = (path.stem for path in DATA.glob("conversations/*.db"))
        self.conversations = {id_: AppConversation(DATA, id_) for id_ in stored}

    def new(self, id_, workspace, model, parent):
        self.conversations[id_] = AppConversation(DATA, id_, workspace, model, parent)

    def prompt(self, id_, text):
        self.conversations[id_].turns.add(self.conversations[id_].prompt, text)

    def abort(self, id_):
        self.conversations[id_].abort()

    def agentapi(self, token, arguments):
        if token != TOKEN:
            return {"error": "Unauthenticated: missing CSRF token"}
        known = {} if setting("forgets") else self.conversations
        match arguments:
            case ["get-conversation-metadata", id_] if id_ in known:
                return {"response": {"conversationMetadata": {"rootConversationId": id_}}}
            case ["send-message", "--", id_, text]:
                if id_ in known and not setting("drops_messages"):
                    known[id_].turns.add(known[id_].wake, text)
                return {"response": {"sendMessage": {"recipientId": id_, "content": text}}}
        return {"error": "not found"}


class LanguageServer(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(json.dumps(app.agentapi(*json.loads(self.rfile.readline()))).encode())


def start_sidecars():
    folder = Path(tempfile.mkdtemp())
    server = socketserver.ThreadingUnixStreamServer(str(folder / "server"), LanguageServer)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    client = Path(__file__).with_name("antigravity_agentapi.py")
    write_launcher(folder / "agentapi", sys.executable, "-S", client)
    env = BARE_ENV | {
        "PATH": f"{folder}:{os.environ['PATH']}",
        "ANTIGRAVITY_LS_ADDRESS": str(folder / "server"),
        "ANTIGRAVITY_CSRF_TOKEN": TOKEN,
    }
    for name, switches in read_json(CONFIG / "config.json").get("sidecars", {}).items():
        manifest = read_json(CONFIG / "sidecars" / name / "sidecar.json")
        if switches.get("enabled") and Path(manifest.get("command", "")).is_absolute():
            command = [manifest["command"], *manifest["args"]]
            yield subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL)


app = App()
sidecars = list(start_sidecars())
obey(app)
for sidecar in sidecars:
    sidecar.send_signal(signal.SIGINT)
    sidecar.wait()
for conversation in app.conversations.values():
    conversation.turns.finish()
    conversation.db.close()
