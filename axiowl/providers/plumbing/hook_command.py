"""The command line that an Integration writes into a harness's hook configuration.

It runs `axiowl.hooks`, which hands the event to the harness's dialect: the module
`axiowl.providers.<harness>.hook`. A dialect imports only the standard library, and defines

    def answer(event: str, payload: Json, take: Take) -> Json | None

`payload` is what the harness wrote to stdin. The result is printed as JSON; None prints nothing.
`take(provider, session_id)` claims that session's next message and returns its text, or None.
Taking is the message's one write: take only when the harness will act on the answer, so never
on an aborted turn or at its cap on continuations, and do nothing afterwards that can fail.
"""

import re
import shlex
import time

from axiowl.providers.integration import Finding, Severity, Site
from axiowl.system.processes import python_module

TIMEOUT_SECONDS = 15

_ENDS_A_QUOTATION = re.compile("['\u2018-\u201b]")  # to PowerShell, the curly ones too


def hook_argv(site: Site, harness: str, event: str) -> list[str]:
    return python_module("axiowl.hooks", harness, event, str(site.state_root))


def hook_command(site: Site, harness: str, event: str) -> str:
    """For a POSIX shell."""
    return shlex.join(hook_argv(site, harness, event))


def powershell_hook_command(site: Site, harness: str, event: str) -> str:
    words = (_ENDS_A_QUOTATION.sub(r"\g<0>\g<0>", word) for word in hook_argv(site, harness, event))
    return "& " + " ".join(f"'{word}'" for word in words)


def failures(site: Site, harness: str) -> list[Finding]:
    """For `doctor`: the hook swallows its errors, so say here if it had any in the last day."""
    log = site.state_root / "logs" / "hooks.log"
    if not log.exists():
        return []
    yesterday = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - 86400))
    lines = (line.split(" ", 2) for line in log.read_text("utf-8", "replace").splitlines())
    count = sum(words[1:2] == [harness] and words[0] >= yesterday for words in lines)
    what = f"its hook failed {count} time(s) in the last day"
    return [Finding(Severity.NOTE, what, f"The causes are in {log}.")] if count else []
