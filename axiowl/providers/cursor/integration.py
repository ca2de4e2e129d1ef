"""What `axiowl install` adds to Cursor. The editor and the CLI read the same hooks and servers."""

import sys
from collections.abc import Mapping, Sequence

from axiowl.providers.cursor import bridge_files, places
from axiowl.providers.integration import (
    PRE_APPROVED_TOOLS,
    AddItem,
    Change,
    Finding,
    SetKey,
    Severity,
    Site,
)
from axiowl.providers.plumbing.hook_command import (
    TIMEOUT_SECONDS,
    failures,
    hook_command,
    powershell_hook_command,
)
from axiowl.providers.plumbing.integrating import ProgramIntegration, mcp_entry

_spell = powershell_hook_command if sys.platform == "win32" else hook_command  # for Cursor's shell

# One event name that Cursor does not know silently disables every hook in the file.
_HOOKS: tuple[tuple[str, dict[str, object], str], ...] = (
    ("stop", {"loop_limit": None}, "hands a chat its mail when a turn ends"),
    ("preToolUse", {"matcher": "MCP:axiowl_.*"}, "tells AxiOwl which chat is calling its tool"),
    ("beforeSubmitPrompt", {}, "tells the loop guard that a person has spoken"),
)


class CursorIntegration(ProgramIntegration):
    title = "Cursor"
    tested_version = "2026.09.10"  # of `cursor-agent`, as its stand-in imitates it
    stand_in_only = "the editor and `cursor-agent`"
    program = places.PROGRAM

    def has_been_used(self, env: Mapping[str, str]) -> bool:
        return places.editor_dir(env).is_dir() or _has_cli_chats(env)

    def changes(self, site: Site) -> Sequence[Change]:
        return [*_server(site), *_hooks(site), *_approvals(site)]

    def findings(self, site: Site) -> Sequence[Finding]:
        found = failures(site, "cursor")
        if bridge_files.running(site.env):
            found.append(Finding(Severity.OK, "the editor's Desktop Bridge can wake idle chats"))
        elif places.editor_dir(site.env).is_dir():
            what = "no Desktop Bridge is running, so an editor chat takes mail when a turn ends"
            fix = 'If Settings > Beta has "Allow CLI to access desktop agents", turn it on.'
            found.append(Finding(Severity.NOTE, what, fix))
        if _has_cli_chats(site.env) or self.version_command(site.env):
            what = "a resumed CLI chat can reply only where AxiOwl's server is approved"
            fix = "Run `cursor-agent mcp enable axiowl` once in each such workspace."
            found.append(Finding(Severity.NOTE, what, fix))
        return found


def _has_cli_chats(env: Mapping[str, str]) -> bool:
    return any((config / "chats").is_dir() for config in places.cli_config_dirs(env))


def _server(site: Site) -> list[Change]:
    # The CLI scrubs its servers' environment, and ours must find the chats to know its caller.
    entry = mcp_entry(site, places.VARIABLES)
    file = places.shared_dir(site.env) / "mcp.json"
    return [SetKey(file, ("mcpServers", "axiowl"), entry, "gives chats AxiOwl's tools")]


def _hooks(site: Site) -> list[Change]:
    file = places.hooks_file(site.env)
    changes: list[Change] = [
        SetKey(file, ("version",), 1, "Cursor requires it", keep_existing=True)
    ]
    for event, options, why in _HOOKS:
        entry = {"command": _spell(site, "cursor", event), "timeout": TIMEOUT_SECONDS}
        changes.append(AddItem(file, ("hooks", event), entry | options, why))
    return changes


def _approvals(site: Site) -> list[Change]:
    file = places.cli_config_dir(site.env) / "cli-config.json"
    required: dict[tuple[str, ...], object] = {
        ("version",): 1,
        ("editor", "vimMode"): False,
        ("permissions", "deny"): [],
    }
    why = "lets CLI chats message and look without asking"
    return [
        *(
            SetKey(file, key, value, "Cursor requires it", keep_existing=True)
            for key, value in required.items()
        ),
        *(
            AddItem(file, ("permissions", "allow"), f"Mcp(axiowl:{tool})", why)
            for tool in PRE_APPROVED_TOOLS
        ),
    ]
