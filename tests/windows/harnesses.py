"""Drivers for the harnesses' real Windows builds.

Wine's console draws no terminal interface, and a key crashes some. So nothing is typed or read:
a session takes its first prompt as an argument, and is closed by ending its process.
"""

import subprocess

from tests.rig import PATIENCE, Session, eventually, unique
from tests.rig.harnesses import claude_code, codex, copilot, opencode
from tests.rig.late_tools import LateTools
from tests.rig.mail import Mail


class InConsole:
    prompt_option = ()
    has_tools = True
    """False if it cannot start an MCP server under Wine."""

    def open(self, *args, workspace=None):
        prompt = unique("hello")
        args = (*args, *self.prompt_option, prompt)
        session = Session("", workspace or self.sandbox.workspace, args=args)
        console = dict.fromkeys(("stdin", "stdout", "stderr"))
        console["creationflags"] = subprocess.CREATE_NO_WINDOW
        session.pane = self.sandbox.spawn(*self.command(session), cwd=session.workspace, **console)
        session.id = self.model.wait_for(prompt).session
        return session

    def run_turn(self, session, *steps):
        """With no keyboard, only mail can start one."""
        mail, prompt = Mail(self.sandbox), unique("prompt")
        self.model.on(prompt, *steps)
        mail.send(session.id, prompt, "--wait", "turn", "--timeout", PATIENCE)

    def kill(self, session):
        super().kill(session)
        eventually(lambda: session.pane.poll() is not None, "the harness to end")


class ClaudeCode(InConsole, claude_code.ClaudeCode):
    pass


class Codex(InConsole, codex.Codex):
    def configure(self):
        super().configure()
        self.sandbox.env["CODEX_HOME"] = str(self.home)  # it asks Windows for the user's home

    def open(self, *args, workspace=None):
        """Wine has no Unix sockets, so there is no daemon."""
        return super().open("--no-daemon", *args, workspace=workspace)


class Copilot(InConsole, copilot.Copilot):
    prompt_option = ("--interactive",)
    has_tools = False

    def install(self):
        super().install()
        (self.home / "mcp-config.json").unlink()


class OpenCode(InConsole, LateTools, opencode.OpenCode):
    prompt_option = ("--prompt",)
