"""The real Claude Code."""

import json

from tests.rig import programs
from tests.rig.harness import TerminalHarness, read_json_lines, write_json
from tests.rig.late_tools import LateTools
from tests.rig.model.script import Call
from tests.rig.waiting import eventually


class ClaudeCode(LateTools, TerminalHarness):
    provider = "claude_code_cli"
    programs = (programs.CLAUDE,)
    ready_text = "❯"
    permission_text = "Do you want to proceed?"
    customised_args = ("--model", "other-model", "--permission-mode", "plan")
    tool_search = (Call("ToolSearch", {"query": "axiowl"}),)

    @property
    def home(self):
        return self.sandbox.home / ".claude"

    def configure(self):
        self.sandbox.env |= {
            "CLAUDE_CONFIG_DIR": str(self.home),
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_AUTH_TOKEN": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            # Else a run without a window gives up on a server that takes five seconds to start.
            "MCP_CONNECT_TIMEOUT_MS": "60000",
        }
        # The sandbox's root is trusted, and with it every workspace inside.
        first_run = {
            "hasCompletedOnboarding": True,
            "hasSeenAutoDefaultNudge": True,
            "projects": {self.sandbox.root.as_posix(): {"hasTrustDialogAccepted": True}},
        }
        write_json(self.home / ".claude.json", first_run)
        write_json(self.home / "settings.json", {"permissions": {"defaultMode": "default"}})

    def command(self, session):
        return ["claude", *(("--resume", session.id) if session.id else session.args)]

    def launch(self, session):
        super().launch(session)
        session.pane.wait_until(lambda: self.record(session).get("status") == "idle", "idleness")

    def record(self, session):
        """What the session's process publishes about itself; empty if it has not yet."""
        try:
            return json.loads((self.home / "sessions" / f"{session.pane.pid}.json").read_bytes())
        except (FileNotFoundError, json.JSONDecodeError):
            return {}

    def settings(self, session):
        modes = [r["permissionMode"] for r in self.transcript(session) if "permissionMode" in r]
        return {"model": self.model.last_request(session.id).model, "permission_mode": modes[-1]}

    def transcript(self, session):
        paths = eventually(lambda: list(self.home.glob(f"projects/*/{session.id}.jsonl")))
        return read_json_lines(paths[0])
