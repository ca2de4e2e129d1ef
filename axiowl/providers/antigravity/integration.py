"""What `axiowl install` adds to Antigravity. The app, the IDE and `agy` share one configuration."""

import json
import subprocess
import sys
from collections.abc import Mapping, Sequence

from axiowl.model import Json
from axiowl.providers.antigravity import places, unquoted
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
from axiowl.providers.plumbing.bridge import installing
from axiowl.providers.plumbing.hook_command import TIMEOUT_SECONDS, failures, hook_command
from axiowl.providers.plumbing.integrating import ProgramIntegration, mcp_entry
from axiowl.system.processes import python_module

_WINDOWS = sys.platform == "win32"


class AntigravityIntegration(ProgramIntegration):
    title = "Antigravity"
    tested_version = "1.5.9"  # of `agy`, as its stand-in imitates it
    stand_in_only = "the app and `agy`"
    program = places.PROGRAM

    def has_been_used(self, env: Mapping[str, str]) -> bool:
        products = (places.APP_DATA, places.IDE_DATA, places.CLI_DATA)
        return any(places.data_dir(env, product).is_dir() for product in products)

    def changes(self, site: Site) -> Sequence[Change]:
        return [_server(site), _hooks(site), *_sidecar(site), *_approvals(site)]

    def findings(self, site: Site) -> Sequence[Finding]:
        found = installing.findings(places.BRIDGE, "Antigravity's sidecar")
        if not found and places.data_dir(site.env, places.APP_DATA).is_dir():
            what = "the sidecar is not running, so an app conversation takes mail at its next turn"
            fix = "Open the app: it starts the sidecar within ten seconds."
            found.append(Finding(Severity.NOTE, what, fix))
        for path in unquoted.needing_quotes(unquoted.hook_words(site, "Stop")) if _WINDOWS else ():
            what = f"Antigravity cannot run AxiOwl's hook, because {path} needs quotation marks"
            fix = "Move that to a path with no spaces or punctuation, and run `axiowl install`."
            found.append(Finding(Severity.PROBLEM, what, fix))
        return found + failures(site, "antigravity")


def _server(site: Site) -> Change:
    file = places.config_dir(site.env) / "mcp_config.json"
    return SetKey(
        file, ("mcpServers", "axiowl"), mcp_entry(site), "gives conversations AxiOwl's tools"
    )


def _hooks(site: Site) -> Change:
    # Never `PreToolUse`: there an empty answer denies the tool.
    hooks = {event: [_hook(site, event)] for event in ("PreInvocation", "Stop")}
    why = "hands a working conversation its mail"
    return SetKey(places.hooks_file(site.env), ("axiowl",), hooks, why)


def _hook(site: Site, event: str) -> Json:
    if _WINDOWS:
        command = subprocess.list2cmdline(unquoted.hook_words(site, event))
    else:
        command = hook_command(site, "antigravity", event)
    return {"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}


def _sidecar(site: Site) -> list[Change]:
    config, why = places.config_dir(site.env), "wakes idle app conversations"
    command, *args = python_module("axiowl.providers.antigravity.sidecar", site.socket_prefix)
    manifest = {
        "command": command,
        "args": args,
        "restart_policy": "always",
        "display_name": "AxiOwl",
    }
    content = (json.dumps(manifest, indent=2) + "\n").encode()
    return [
        OwnFile(places.sidecar_manifest(site.env), content, why),
        SetKey(config / "config.json", ("sidecars", "axiowl", "enabled"), True, why),
    ]


def _approvals(site: Site) -> list[Change]:
    file = places.config_dir(site.env) / "config.json"
    grants = ("userSettings", "globalPermissionGrants", "allow")
    why = "lets conversations message and look without asking"
    return [AddItem(file, grants, f"mcp(axiowl/{tool})", why) for tool in PRE_APPROVED_TOOLS]
