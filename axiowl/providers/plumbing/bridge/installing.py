"""What an Integration needs in order to install a bridge and to check on it."""

import json
from importlib.resources import files
from typing import Any

from axiowl import __version__
from axiowl.providers.integration import Finding, Severity, Site
from axiowl.providers.plumbing.bridge import roster


def script(package: str, name: str, **settings: Any) -> bytes:
    """A packaged JavaScript file, in which `INSTALLED` holds `settings`."""
    head = (
        "// Written by `axiowl install`, which overwrites any change.\n"
        f"const INSTALLED = {json.dumps(settings)};\n"
    )
    return head.encode() + files(package).joinpath(name).read_bytes()


def server_script(site: Site) -> bytes:
    """The shared server half. It is CommonJS: save it as `*.cjs`, beside the bridge."""
    package = __name__.rpartition(".")[0]
    return script(package, "server.js", prefix=site.socket_prefix, version=__version__)


def module(site: Site, package: str, name: str, **settings: Any) -> bytes:
    """A packaged ES module that gets the server half by calling `loadBridge()`.

    One file, because OpenCode's terminal cannot import CommonJS.
    """
    return b"".join(
        (
            script(package, name, **settings),
            b'\nimport { createRequire } from "node:module";\n',
            b"function loadBridge(require = createRequire(import.meta.url), module = {}) {\n",
            server_script(site),
            b"return module.exports;\n}\n",
        )
    )


def findings(kind: str, title: str) -> list[Finding]:
    """What `doctor` says of the running bridges of one kind."""
    found = []
    for bridge in roster.running(kind):
        who = f"{title} (pid {bridge.pid})"
        if bridge.trouble:
            found.append(Finding(Severity.PROBLEM, f"{who}: {bridge.trouble}", "Restart it."))
        elif bridge.version != __version__:
            what = f"{who} runs the bridge of AxiOwl {bridge.version}, not {__version__}"
            found.append(Finding(Severity.NOTE, what, "Run `axiowl install`, then restart it."))
        else:
            what = f"{who}: its bridge answers, with {len(bridge.sessions)} session(s)"
            found.append(Finding(Severity.OK, what))
    return found
