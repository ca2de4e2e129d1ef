"""What OpenCode needs installed: the MCP server and two plugins."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from axiowl.providers import table
from axiowl.providers.integration import (
    PRE_APPROVED_TOOLS,
    AddItem,
    Change,
    Finding,
    OwnFile,
    SetKey,
    Severity,
    Site,
)
from axiowl.providers.opencode import database, presence
from axiowl.providers.opencode.edge import TICKET_ARGUMENT, OpenCodeEdge
from axiowl.providers.plumbing.bridge import installing
from axiowl.providers.plumbing.integrating import ProgramIntegration

_PACKAGE = __name__.rpartition(".")[0]
_TOOL_PREFIX = "axiowl_"  # OpenCode puts the server's name before each tool's
_ONE_RULE_FOR_ALL = re.compile(rb'"permission"\s*:\s*"')


def _folder(env: Mapping[str, str]) -> Path:
    return database.xdg_folder(env, "XDG_CONFIG_HOME", ".config")


def _config(env: Mapping[str, str], stem: str) -> Path:
    """Of the two spellings, the one that the user has. OpenCode lets `.jsonc` win."""
    commented = _folder(env) / f"{stem}.jsonc"
    return commented if commented.exists() else commented.with_suffix(".json")


def _has_one_rule_for_all(config: Path) -> bool:
    """Whether `permission` is a single word, beside which no other rule can stand."""
    return config.is_file() and bool(_ONE_RULE_FOR_ALL.search(config.read_bytes()))


class OpenCodeIntegration(ProgramIntegration):
    title = "OpenCode"
    tested_version = "1.19.5"
    program = database.PROGRAM

    def has_been_used(self, env: Mapping[str, str]) -> bool:
        return _folder(env).is_dir()

    def changes(self, site: Site) -> Sequence[Change]:
        folder, config = _folder(site.env), _config(site.env, "opencode")
        server = {
            "type": "local",
            "command": list(site.mcp_command),
            "environment": {"AXIOWL_HOME": str(site.state_root)},
        }
        host = installing.module(
            site,
            _PACKAGE,
            "host.js",
            toolPrefix=f"{_TOOL_PREFIX}axiowl_",
            ticketArgument=TICKET_ARGUMENT,
            shellVariable=table.family_of(database.PROVIDER).shell_variable,
        )
        terminal = installing.module(site, _PACKAGE, "tui.js")
        return [
            OwnFile(
                folder / "axiowl-tui.js", terminal, "the plugin that delivers to an open session"
            ),
            OwnFile(
                folder / "plugins/axiowl.js",
                host,
                "the plugin that tells AxiOwl which session calls",
            ),
            AddItem(
                _config(site.env, "tui"),
                ("plugin",),
                "./axiowl-tui.js",
                "load the delivering plugin",
            ),
            SetKey(config, ("mcp", "axiowl"), server, "register AxiOwl's MCP server"),
            *(
                SetKey(
                    config,
                    ("permission", _TOOL_PREFIX + tool),
                    "allow",
                    "pre-approve a messaging or read-only tool",
                    keep_existing=True,
                )
                for tool in (() if _has_one_rule_for_all(config) else PRE_APPROVED_TOOLS)
            ),
        ]

    def findings(self, site: Site) -> Sequence[Finding]:
        found = installing.findings(presence.TERMINAL, self.title)
        path = database.path_in(OpenCodeEdge().home(site.env))
        for pid in presence.strangers(path, presence.survey().accounted_for):
            what = f"OpenCode (pid {pid}) runs without AxiOwl's plugin, so mail cannot reach it"
            found.append(Finding(Severity.PROBLEM, what, "Restart it, without `--pure`."))
        if _has_one_rule_for_all(_config(site.env, "opencode")):
            what = "`permission` is one word for all tools, so AxiOwl's are not pre-approved"
            fix = 'Write it as {"*": WORD}, then run `axiowl install opencode`.'
            found.append(Finding(Severity.NOTE, what, fix))
        return found
