"""What Cursor's editor and CLI have in common: hooks, the transcript and the loop of a turn."""

import json
import os
import re
import uuid

from common import (
    BARE_ENV,
    HOME,
    ModelError,
    Turns,
    ask_model,
    emit,
    run_hook,
    run_shell,
    tool_call,
)
from files import append_row, read_json

CURSOR = HOME / ".cursor"
EVENTS = {"sessionStart", "sessionEnd", "beforeSubmitPrompt", "preToolUse", "postToolUse", "stop"}


def project_dir(workspace):
    return CURSOR / "projects" / re.sub(r"[^A-Za-z0-9]+", "-", workspace).strip("-")


def configured_hooks(event):
    config = read_json(CURSOR / "hooks.json")
    hooks = config.get("hooks", {})
    is_valid = config.get("version") == 1 and set(hooks) <= EVENTS  # else the file is ignored
    return hooks.get(event, []) if is_valid else []


class Chat:
    interactive = True

    def __init__(self, chat_id, workspace, model, mcp, messages):
        self.id, self.workspace, self.model = chat_id, workspace, model
        self.mcp, self.messages = mcp, messages
        self.turns, self.aborted = Turns(), False
        self.transcript = project_dir(workspace) / f"agent-transcripts/{chat_id}/{chat_id}.jsonl"

    def remember(self, message):
        self.messages.append(message)

    def set_status(self, status):
        pass

    def may_call(self, tool):
        return True

    def hook(self, event, about="", **fields):
        payload = {
            "conversation_id": self.id,
            "generation_id": str(uuid.uuid4()),
            "hook_event_name": event,
            "workspace_roots": [self.workspace],
            "user_email": "someone@example.invalid",
            "transcript_path": None,
            **fields,
        }
        for entry in configured_hooks(event):
            if re.search(entry.get("matcher", ""), about):
                status, answer = run_hook(entry, payload, CURSOR, BARE_ENV)
                yield entry, {"blocked": True} if status == 2 else answer or {}

    def write_line(self, row):
        """A new line overwrites a trailing `turn_ended`, so the file is not append-only."""
        old = self.transcript.read_bytes() if self.transcript.exists() else b""
        start = old.rfind(b"\n", 0, -1) + 1
        if old[start:].startswith(b'{"type": "turn_ended"'):
            os.truncate(self.transcript, start)
        append_row(self.transcript, row)

    def transcribe(self, role, text):
        self.write_line({"role": role, "message": {"content": [{"type": "text", "text": text}]}})

    def prompt(self, text):
        """One prompt, and every follow-up that the stop hooks ask for."""
        for loop_count in range(10_000):
            answers = self.hook("beforeSubmitPrompt", prompt=text) if self.interactive else ()
            if any(a.get("blocked") or a.get("continue") is False for _, a in answers):
                return "error"
            status = self.run_turn(text.strip())
            stops = self.hook("stop", status=status, loop_count=loop_count)
            text = None
            for entry, answer in stops if self.interactive else ():
                limit = entry.get("loop_limit", 5)
                if status == "completed" and (limit is None or loop_count < limit):
                    text = answer.get("followup_message") or text
            if self.interactive:
                emit({"stopped": self.id, "status": status})
            if not text:
                break
        return status

    def abort(self):
        self.aborted = True
        emit({"aborting": self.id})

    def run_turn(self, text):
        self.aborted = False
        self.set_status("generating")
        self.remember({"role": "user", "content": text})
        self.transcribe("user", f"<user_query>\n{text}\n</user_query>")
        try:
            status = self.work()
        except ModelError:
            status = "error"
        ending = "success" if status == "completed" else status
        self.write_line({"type": "turn_ended", "status": ending})
        self.set_status(status)
        return status

    def work(self):
        while True:
            message = ask_model(self.id, self.model, self.messages)
            if self.aborted:
                return "aborted"
            self.remember(message)
            if "tool_calls" not in message:
                self.transcribe("assistant", message["content"])
                emit({"type": "assistant", "session_id": self.id, "text": message["content"]})
                return "completed"
            self.remember({"role": "tool", "content": self.use_tool(*tool_call(message))})

    def use_tool(self, tool, arguments):
        name = "Shell" if tool == "bash" else f"MCP:{tool}"
        answers = list(self.hook("preToolUse", name, tool_name=name, tool_input=arguments))
        if any(a.get("blocked") or a.get("permission") == "deny" for _, a in answers):
            return "denied by a hook"
        if tool == "bash":
            return run_shell(arguments["command"], self.workspace, os.environ)
        if not self.may_call(tool):
            return "denied: not approved"
        # The server is given the same arguments, in an order of Cursor's own, and no chat id.
        reordered = json.loads(json.dumps(dict(reversed(arguments.items()))))
        return self.mcp.call(tool, reordered, {"progressToken": 1})
