"""The real GitHub Copilot CLI, offline."""

import re

from tests.rig import programs
from tests.rig.harness import TerminalHarness, read_json_lines, write_json


class Copilot(TerminalHarness):
    provider = "copilot_cli"
    programs = (programs.COPILOT,)
    ready_text = re.compile(r"\? help|Resume anyway")
    permission_text = "Do you want to run this command?"
    customised_args = ("--model", "other-model", "--plan")

    @property
    def home(self):
        return self.sandbox.home / ".copilot"

    def configure(self):
        self.sandbox.env |= {
            "COPILOT_HOME": str(self.home),
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1",
            "COPILOT_MODEL": "fake-model",
            "COPILOT_AUTO_UPDATE": "false",
        }
        write_json(self.home / "config.json", {"trustedFolders": [str(self.sandbox.root)]})

    def command(self, session):
        return ["copilot", *((f"--resume={session.id}",) if session.id else session.args)]

    def reopen(self, session):
        super().reopen(session)

        def is_ready():
            # After a kill, Copilot takes the session to be in use elsewhere, and asks.
            screen = self.screen(session)
            if "Resume anyway" in screen:
                session.pane.press("Enter")
            return "? help" in screen and "Resume anyway" not in screen

        session.pane.wait_until(is_ready, "the session to reopen", interval=0.5)

    def settings(self, session):
        prompts = [row["data"] for row in self.events(session) if row["type"] == "user.message"]
        return {
            "model": self.model.last_request(session.id).model,
            "mode": prompts[-1].get("agentMode"),
        }

    def events(self, session):
        return read_json_lines(self.home / "session-state" / session.id / "events.jsonl")


class CopilotWithoutExtension(Copilot):
    """The user said no to extensions, which leaves the turn-end hook."""

    provider = "copilot_cli"
    wakes = False

    def install(self):
        super().install()
        write_json(self.home / "settings.json", {})
