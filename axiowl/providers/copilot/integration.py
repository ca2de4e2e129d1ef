"""What Copilot CLI needs installed: the MCP server, two hooks and, if allowed, an extension."""

import json
from collections.abc import Mapping, Sequence

from axiowl.model import Condition, Json, Waiting
from axiowl.providers.copilot import presence
from axiowl.providers.copilot.edge import CopilotEdge
from axiowl.providers.copilot.workspace import FAMILY, PROGRAM, copilot_home
from axiowl.providers.edge import Session
from axiowl.providers.integration import (
    PRE_APPROVED_TOOLS,
    Change,
    Consent,
    Finding,
    OwnFile,
    SetKey,
    Severity,
    Site,
)
from axiowl.providers.plumbing import hook_command
from axiowl.providers.plumbing.bridge import installing
from axiowl.providers.plumbing.integrating import ProgramIntegration, mcp_entry

_EXTENSIONS = Consent(
    "Copilot CLI can be woken only by an extension, and extensions are an experimental feature "
    "that is off by default. Switching it on also lets other extensions run: your own, and those "
    "in a project's .github/extensions. Without it, mail arrives only when a turn ends. "
    "Switch extensions on?"
)


def _hook(site: Site, event: str, **options: str) -> list[Json]:
    hook = {
        "type": "command",
        "bash": hook_command.hook_command(site, FAMILY, event),
        "powershell": hook_command.powershell_hook_command(site, FAMILY, event),
        "timeoutSec": hook_command.TIMEOUT_SECONDS,
    }
    return [hook | options]


class CopilotIntegration(ProgramIntegration):
    title = "GitHub Copilot CLI"
    tested_version = "1.0.102"
    program = PROGRAM

    def has_been_used(self, env: Mapping[str, str]) -> bool:
        return copilot_home(env).is_dir()

    def changes(self, site: Site) -> Sequence[Change]:
        home = copilot_home(site.env)
        server = {"type": "local", **mcp_entry(site), "tools": ["*"]}
        matcher = f"axiowl/({'|'.join(PRE_APPROVED_TOOLS)})"
        hooks = {
            "agentStop": _hook(site, "agentStop"),
            "permissionRequest": _hook(site, "permissionRequest", matcher=matcher),
        }
        hooks_file = json.dumps({"version": 1, "hooks": hooks}, indent=2).encode() + b"\n"
        extension = installing.module(site, __name__.rpartition(".")[0], "extension.mjs")
        return [
            SetKey(
                home / "mcp-config.json",
                ("mcpServers", "axiowl"),
                server,
                "register AxiOwl's MCP server",
            ),
            OwnFile(
                home / presence.HOOKS_FILE,
                hooks_file,
                "take mail when a turn ends, and pre-approve the messaging and read-only tools",
            ),
            OwnFile(
                home / "extensions/axiowl/extension.mjs",
                extension,
                "the extension that wakes a session",
            ),
            SetKey(
                home / "settings.json",
                ("enabledFeatureFlags", "EXTENSIONS"),
                True,
                "let Copilot run extensions",
                _EXTENSIONS,
            ),
        ]

    def findings(self, site: Site) -> Sequence[Finding]:
        found, edge = installing.findings(presence.BRIDGE, self.title), CopilotEdge()
        fix = "Run `axiowl install copilot`, allow extensions, and restart that session."
        for session in edge.live(edge.home(site.env)):
            if isinstance(session, Session) and (now := session.presence):
                who = f"Copilot session {session.session_id[:8]}"
                if now.waiting is Waiting.NEXT_TURN:
                    what = f"{who} has no extension: it takes mail only when a turn ends"
                    found.append(Finding(Severity.NOTE, what, fix))
                elif now.condition is Condition.INACTIVE:
                    found.append(Finding(Severity.PROBLEM, f"{who} cannot be woken", fix))
        return [*found, *hook_command.failures(site, FAMILY)]
