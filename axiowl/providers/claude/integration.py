"""What Claude Code needs installed: the MCP server, and approval of its messaging tools."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from axiowl.providers.claude.home import PROGRAM, config_dir, state_file
from axiowl.providers.integration import (
    PRE_APPROVED_TOOLS,
    AddItem,
    Change,
    Consent,
    Finding,
    SetKey,
    Severity,
    Site,
)
from axiowl.providers.plumbing.fields import object_in_file
from axiowl.providers.plumbing.integrating import ProgramIntegration, mcp_entry

_INBOUND = "crossSessionInbound"
_ACCEPT_BYPASSED = Consent(
    "Let Claude Code sessions that bypass permissions take messages from other agents unasked?",
    bypass=True,
)


class ClaudeIntegration(ProgramIntegration):
    title = "Claude Code"
    tested_version = "2.1.358"
    program = PROGRAM

    def has_been_used(self, env: Mapping[str, str]) -> bool:
        return config_dir(env).is_dir() or state_file(env).exists()

    def changes(self, site: Site) -> Sequence[Change]:
        settings = _settings_file(site)
        server = {
            "type": "stdio",
            **mcp_entry(site),
            "alwaysLoad": True,  # else the reply tool hides behind a search
        }
        return [
            SetKey(state_file(site.env), ("mcpServers", "axiowl"), server, "the MCP server"),
            *(
                AddItem(
                    settings,
                    ("permissions", "allow"),
                    f"mcp__axiowl__{tool}",
                    "pre-approve a messaging or read-only tool",
                )
                for tool in PRE_APPROVED_TOOLS
            ),
            SetKey(
                settings,
                (_INBOUND,),
                "accept",
                "take agents' messages in sessions that bypass permissions",
                consent=_ACCEPT_BYPASSED,
                keep_existing=True,  # a `hold` or `refuse` there is the user's own decision
            ),
        ]

    def findings(self, site: Site) -> Sequence[Finding]:
        file = _settings_file(site)
        policy = object_in_file(file).get(_INBOUND)
        if policy not in ("hold", "refuse"):
            return ()
        what = f"Claude Code is set to {policy} every message from another session"
        return [Finding(Severity.NOTE, what, f"To let mail in, remove {_INBOUND} from {file}.")]


def _settings_file(site: Site) -> Path:
    return config_dir(site.env) / "settings.json"
