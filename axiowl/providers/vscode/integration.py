"""What VS Code needs: the bridge extension, and AxiOwl among its MCP servers."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from axiowl.providers.integration import (
    Change,
    Finding,
    Integration,
    OwnFile,
    RunOnce,
    SetKey,
    Severity,
    Site,
)
from axiowl.providers.plumbing.bridge import installing
from axiowl.providers.plumbing.fields import items_at, text_at
from axiowl.providers.plumbing.integrating import mcp_entry
from axiowl.providers.vscode import editions, windows
from axiowl.providers.vscode.editions import Edition
from axiowl.providers.vscode.extension import vsix


class VSCodeIntegration(Integration):
    title = "VS Code"
    tested_version = "1.114.0"
    stand_in_only = "Copilot-backed chats"

    def present(self, env: Mapping[str, str]) -> bool:
        return bool(_installed(env))

    def version_command(self, env: Mapping[str, str]) -> Sequence[str] | None:
        # code-server puts a number of its own before that of its VS Code.
        desktop = (e.program(env) for e in _installed(env) if e.command != "code-server")
        program = next(filter(None, desktop), None)
        return [program, "--version"] if program else None

    def changes(self, site: Site) -> Sequence[Change]:
        contents, package = vsix.contents(site), _package(site)
        server = {"type": "stdio", **mcp_entry(site)}
        changes: list[Change] = [OwnFile(package, vsix.pack(contents), "the bridge extension")]
        for edition in _installed(site.env) or editions.editions(site.env)[:1]:
            why = f"lets chats in {edition.title} send and reply"
            changes.append(SetKey(edition.user / "mcp.json", ("servers", "axiowl"), server, why))
            if program := edition.program(site.env):
                changes.append(
                    RunOnce(
                        [program, "--install-extension", str(package), "--force"],
                        [program, "--uninstall-extension", vsix.IDENTIFIER],
                        _has_extension(edition, program, contents),
                        f"lets messages reach chats in {edition.title}; reload its open windows",
                    )
                )
        return changes

    def findings(self, site: Site) -> Sequence[Finding]:
        contents = vsix.contents(site)
        by_hand = [
            Finding(
                Severity.PROBLEM,
                f"{edition.title} lacks the extension, and `{edition.command}` is not on PATH",
                f'In its command palette, run "Install from VSIX" and choose {_package(site)}.',
            )
            for edition in editions.in_use(site.env)
            if not edition.program(site.env) and not _has_extension(edition, None, contents)
        ]
        approval = Finding(
            Severity.NOTE,
            "VS Code asks before a chat's first axiowl_send_message; no setting approves one tool",
            'Answer that prompt with "Always Allow".',
        )
        return [*by_hand, *installing.findings(windows.KIND, "a VS Code window"), approval]


def _installed(env: Mapping[str, str]) -> list[Edition]:
    return [e for e in editions.editions(env) if e.data.is_dir() or e.program(env)]


def _package(site: Site) -> Path:
    return site.state_root / "vscode" / "axiowl.vsix"


def _has_extension(edition: Edition, program: str | None, contents: Mapping[str, bytes]) -> bool:
    folders = [edition.extensions]
    if program:  # conda-forge's launcher keeps extensions beside the program
        folders.append(Path(program).resolve().parent.parent / "share/code-server/extensions")
    return any(_holds(folder, contents) for folder in folders)


def _holds(extensions: Path, contents: Mapping[str, bytes]) -> bool:
    """An uninstalled extension's files linger, so the list decides. VS Code edits package.json."""
    try:
        return any(
            all(
                (extensions / text_at(entry, "relativeLocation") / name).read_bytes() == content
                for name, content in contents.items()
                if name != "package.json"
            )
            for entry in items_at(json.loads((extensions / "extensions.json").read_bytes()))
            if text_at(entry, "identifier", "id") == vsix.IDENTIFIER
        )
    except (OSError, ValueError):
        return False
