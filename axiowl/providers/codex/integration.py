"""What Codex needs installed: the MCP server, and approval of its messaging tools."""

from collections.abc import Mapping, Sequence

from axiowl.model import Json
from axiowl.providers.codex.home import PROGRAM, VARIABLES, codex_home, config, config_file
from axiowl.providers.integration import (
    PRE_APPROVED_TOOLS,
    Change,
    Finding,
    SetKey,
    Severity,
    Site,
)
from axiowl.providers.plumbing.fields import object_at
from axiowl.providers.plumbing.integrating import ProgramIntegration, mcp_entry

_ENTRY = ("mcp_servers", "axiowl")
_TIMEOUTS = {"startup_timeout_sec": 60, "tool_timeout_sec": 660}  # a wait may last 600 s


class CodexIntegration(ProgramIntegration):
    title = "Codex"
    tested_version = "0.177.4"
    stand_in_only = "the desktop app and IDE extension"
    program = PROGRAM

    def has_been_used(self, env: Mapping[str, str]) -> bool:
        return codex_home(env).is_dir()

    def changes(self, site: Site) -> Sequence[Change]:
        """One table, because Codex will not start on what removing single keys could leave."""
        folder, present = codex_home(site.env), _present_entry(site)
        server = mcp_entry(site, VARIABLES)
        approved = {tool: {"approval_mode": "approve"} for tool in PRE_APPROVED_TOOLS}
        # What the user has chosen in the table stays, such as approving one more tool.
        entry = {
            **_TIMEOUTS,
            **present,
            **server,
            "env": object_at(present, "env") | server["env"] | {"CODEX_HOME": str(folder)},
            "tools": approved | object_at(present, "tools"),
        }
        why = "the MCP server, with its messaging and read-only tools pre-approved"
        return [SetKey(config_file(folder), _ENTRY, entry, why)]

    def findings(self, site: Site) -> Sequence[Finding]:
        findings = []
        if _present_entry(site).get("enabled") is False:
            file = config_file(codex_home(site.env))
            what = "Codex has AxiOwl's MCP server turned off, so its sessions cannot reply"
            fix = f"Remove `enabled = false` from [mcp_servers.axiowl] in {file}."
            findings.append(Finding(Severity.PROBLEM, what, fix))
        if self.version_command(site.env) is None:
            what = "`codex` is not on the PATH, so mail can go only while its daemon runs"
            findings.append(Finding(Severity.NOTE, what, "Run `npm install -g @openai/codex`."))
        return findings


def _present_entry(site: Site) -> Json:
    return object_at(config(codex_home(site.env)), *_ENTRY)
