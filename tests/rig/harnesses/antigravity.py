"""Stand-ins for Antigravity, which cannot be installed from a package registry."""

from axiowl.providers.plumbing.bridge import roster
from tests.rig import eventually
from tests.rig.stand_ins.driving import ApplicationStandIn, TerminalStandIn


class AntigravityApp(ApplicationStandIn):
    provider = "antigravity"
    command = "antigravity-app"
    script = "antigravity_app.py"

    def reopen(self, session):
        super().reopen(session)
        with self.sandbox.as_environment():
            eventually(
                lambda: not self.wakes or any(b.version for b in roster.running("antigravity")),
                "the sidecar to answer",
                explain=self.window.screen,
            )


class Agy(TerminalStandIn):
    provider = "antigravity_cli"
    command = "agy"
    script = "antigravity_cli.py"
    selector = "--conversation"
