"""A stand-in for `agy`.

Its traps: an unknown id is only a warning, and the prompt runs in a new conversation; the exit
status is 0 whatever happened; lock files outlive it; a cancelled turn fires no hook.
"""

import argparse
import fcntl
import json
import sys
import uuid
from pathlib import Path

from antigravity_conversation import GEMINI, Conversation
from common import emit, obey, setting

DATA = GEMINI / "antigravity-cli"


class HeldConversation(Conversation):
    def __init__(self, conversation_id, model=None):
        (DATA / "presence").mkdir(parents=True, exist_ok=True)
        self.presence = (DATA / "presence" / f"{conversation_id}.lock").open("w")
        fcntl.flock(self.presence, fcntl.LOCK_EX)
        super().__init__(DATA, conversation_id, str(Path.cwd()), model)

    def leave(self):
        self.turns.finish()
        self.db.close()
        self.presence.close()


class Terminal:
    def __init__(self, conversation_id, model):
        self.conversation = HeldConversation(conversation_id, model)

    def prompt(self, _id, text):
        self.conversation.turns.add(self.conversation.prompt, text)

    def abort(self, _id):
        self.conversation.abort()

    def switch(self, conversation_id):
        self.conversation.leave()
        self.conversation = HeldConversation(conversation_id)


def run_headless(wanted):
    line = sys.stdin.readline() if setting("reads_before_init") else None
    is_known = (DATA / "conversations" / f"{wanted}.db").exists() and not setting("forgets")
    if wanted and not is_known:
        print(f'warning: conversation "{wanted}" not found', file=sys.stderr, flush=True)
    conversation = HeldConversation(wanted if is_known else str(uuid.uuid4()))
    emit({"event": "init", "conversation_id": conversation.id, "init": {"cwd": str(Path.cwd())}})
    if line := line or sys.stdin.readline():
        frame = json.loads(line)
        assert frame["event"] == "user" and not sys.stdin.read()
        (part,) = frame["message"]["content"]
        succeeded = not setting("over_quota") and conversation.prompt(part["text"])
        result = {"conversation_id": conversation.id, "status": "SUCCESS" if succeeded else "ERROR"}
        emit({"event": "result", "result": result})
    conversation.leave()


parser = argparse.ArgumentParser(allow_abbrev=False)  # so skipping permissions is an error
parser.add_argument("--version", action="version", version="1.5.9")
parser.add_argument("--conversation")
parser.add_argument("--model")
parser.add_argument("--input-format", choices=["stream-json"])
parser.add_argument("--output-format", choices=["stream-json"])
parser.add_argument("--print-timeout", choices=["0"])
options = parser.parse_args()
if options.input_format:
    run_headless(options.conversation)
else:
    obey(terminal := Terminal(options.conversation, options.model))
    terminal.conversation.leave()
