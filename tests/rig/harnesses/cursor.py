"""Stand-ins for Cursor, which cannot be installed without an account."""

from tests.rig.stand_ins.driving import ApplicationStandIn, TerminalStandIn


class CursorWithHooksOnly(ApplicationStandIn):
    provider = "cursor"
    command = "cursor-editor"
    script = "cursor_editor.py"
    wakes = False


class CursorWithBridge(CursorWithHooksOnly):
    provider = "cursor"
    wakes = True

    def configure(self):
        super().configure()
        self.set(desktop_bridge=True)


class CursorCli(TerminalStandIn):
    provider = "cursor_cli"
    command = "cursor-agent"
    script = "cursor_cli.py"
    selector = "--resume"

    def install(self):
        super().install()
        self.sandbox.run(self.command, "mcp", "enable", "axiowl", check=True)  # as `doctor` advises
