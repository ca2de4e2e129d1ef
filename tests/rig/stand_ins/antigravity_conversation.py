"""What the Antigravity app and `agy` have in common: storage, hooks and the loop of a turn."""

import itertools
import json
import os
import time
from pathlib import Path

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
from files import append_row, open_wal, read_json
from mcp_client import McpClient

GEMINI = HOME / ".gemini"
CONFIG = GEMINI / "config"
MCP = McpClient(CONFIG / "mcp_config.json", "antigravity-client", BARE_ENV, discovers=True)
MAX_CONTINUATIONS = 8
STEPS = "CREATE TABLE IF NOT EXISTS steps (payload BLOB); CREATE TABLE IF NOT EXISTS about (json);"
SUMMARIES = """CREATE TABLE IF NOT EXISTS conversation_summaries (conversation_id TEXT PRIMARY KEY,
    title TEXT, workspace_uris TEXT, parent_conversation_id TEXT, raw_summary BLOB);"""


def system_message(text):
    return f"The following is not sent by the user.\n\n<SYSTEM_MESSAGE>\n{text}\n</SYSTEM_MESSAGE>"


class Conversation:
    def __init__(self, data, conversation_id, workspace=None, model=None, parent=None):
        self.id, self.turns, self.cancelled = conversation_id, Turns(), False
        self.brain = data / "brain" / conversation_id
        self.logs = self.brain / ".system_generated" / "logs"
        self.db = open_wal(data / "conversations" / f"{conversation_id}.db", STEPS)
        if row := self.db.execute("SELECT json FROM about").fetchone():
            self.workspace, self.model, self.parent = json.loads(row[0])
        else:
            self.workspace, self.model, self.parent = about = workspace, model or "flash", parent
            self.db.execute("INSERT INTO about VALUES (?)", [json.dumps(about)])
            summaries = open_wal(data / "conversation_summaries.db", SUMMARIES)
            uris = json.dumps([Path(workspace).as_uri()])
            summary = (conversation_id, f"Task {conversation_id[:8]}", uris, parent or "", None)
            summaries.execute("INSERT INTO conversation_summaries VALUES (?,?,?,?,?)", summary)
            summaries.close()
        self.messages = [json.loads(row[0]) for row in self.db.execute("SELECT payload FROM steps")]

    def step(self, source, kind, message, **extra):
        self.messages.append(message)
        self.db.execute("INSERT INTO steps VALUES (?)", [json.dumps(message)])
        row = {
            "step_index": len(self.messages) - 1,
            "source": source,
            "type": kind,
            "status": "DONE",
            "created_at": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
            "content": message.get("content", ""),
            **extra,
        }
        append_row(self.logs / "transcript_full.jsonl", row)
        append_row(self.logs / "transcript.jsonl", row | {"content": row["content"][:60]})

    def hear(self, source, kind, text):
        self.step(source, kind, {"role": "user", "content": text})

    def hook(self, event, **fields):
        payload = {
            "conversationId": self.id,
            "workspacePaths": [self.workspace],
            "transcriptPath": str(self.logs / "transcript_full.jsonl"),
            "artifactDirectoryPath": str(self.brain),
            "modelName": self.model,
            **fields,
        }
        env = BARE_ENV | {"ANTIGRAVITY_CONVERSATION_ID": self.id}
        owners = read_json(CONFIG / "hooks.json").values()
        entries = [entry for hooks in owners for entry in hooks.get(event, ())]
        answers = (run_hook(entry, payload, CONFIG, env)[1] for entry in entries)
        return [answer for answer in answers if answer is not None]

    def prompt(self, text):
        self.hear("USER_EXPLICIT", "USER_INPUT", f"<USER_REQUEST>\n{text}\n</USER_REQUEST>")
        return self.run()

    def abort(self):
        self.cancelled = True
        emit({"aborting": self.id})

    def wake(self, text):
        note = f"[Message] timestamp=now sender=system priority=HIGH content={text}"
        self.hear("SYSTEM", "SYSTEM_MESSAGE", system_message(note))
        return self.run()

    def run(self):
        """Whether the turn succeeded. A continuation past the cap is dropped without a word."""
        self.cancelled, invocations = False, itertools.count()
        for execution in itertools.count():
            try:
                self.work(invocations)
                reason = "NO_TOOL_CALL"
            except ModelError:
                reason = "ERROR"
            if self.cancelled:  # no hook fires, and the transcript does not say so
                break
            answers = self.hook("Stop", terminationReason=reason, executionNum=execution)
            more = [answer["reason"] for answer in answers if answer.get("decision") == "continue"]
            if not more or reason == "ERROR" or execution >= MAX_CONTINUATIONS:
                break
            blocked = f"Stop hook blocked termination: {more[0]}"
            self.hear("SYSTEM", "SYSTEM_MESSAGE", system_message(blocked))
        emit({"stopped": self.id})
        return reason == "NO_TOOL_CALL"

    def work(self, invocations):
        for number in invocations:
            for answer in self.hook("PreInvocation", invocationNum=number):
                for injected in answer.get("injectSteps", ()):
                    self.hear("SYSTEM_SDK", "USER_INPUT", injected["userMessage"])
            message = ask_model(self.id, self.model, self.messages)
            if self.cancelled:
                return
            if "tool_calls" not in message:
                self.step("MODEL", "PLANNER_RESPONSE", message)
                emit({"said": message["content"], "in": self.id})
                return
            self.step("MODEL", "PLANNER_RESPONSE", message, tool_calls=message["tool_calls"])
            result = self.use_tool(*tool_call(message))
            self.step("MODEL", "GENERIC", {"role": "tool", "content": result})

    def use_tool(self, tool, arguments):
        if any("PreToolUse" in hooks for hooks in read_json(CONFIG / "hooks.json").values()):
            return "denied by a hook"
        if tool == "bash":
            env = os.environ | {"ANTIGRAVITY_CONVERSATION_ID": self.id}
            return run_shell(arguments["command"], self.workspace, env)
        grants = read_json(CONFIG / "config.json").get("userSettings", {})
        if f"mcp(axiowl/{tool})" not in grants.get("globalPermissionGrants", {}).get("allow", ()):
            return "denied: not approved"
        return MCP.call(tool, arguments, {f"antigravity.google/{k}": v for k, v in self.meta()})

    def meta(self):
        yield "conversation_id", self.id
        yield "artifacts_dir", str(self.brain)
