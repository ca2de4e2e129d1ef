"""Running every check. One that breaks becomes a finding, and stops no other."""

import platform
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from axiowl import __version__
from axiowl.errors import AxiOwlError
from axiowl.model import Json
from axiowl.providers.integration import Finding, Severity
from axiowl.setup import harnesses, installer
from axiowl.setup.doctor import harness, mail, state

Check = Callable[[], Iterable[Finding]]


def examine() -> Iterator[Json]:
    """Findings, area by area. A cause that stops several checks is reported once."""
    causes: set[str] = set()
    for area, check in _checks():
        try:
            for finding in check():
                yield line(area, finding)
        except Exception as error:
            finding = _from_error(error)
            if finding.what not in causes:
                causes.add(finding.what)
                yield line(area, finding)


def line(area: str, finding: Finding) -> Json:
    what, fix = map(_without_home, (finding.what, finding.fix))
    return {"area": area, "severity": finding.severity, "what": what, "fix": fix or None}


def _checks() -> Iterator[tuple[str, Check]]:
    about = f"version {__version__}, Python {platform.python_version()}, {sys.platform}"
    yield "AxiOwl", lambda: [Finding(Severity.OK, about)]
    for check in (state.folder, state.configuration, state.database, state.running_parts):
        yield "AxiOwl", check
    yield from _harness_checks()
    yield "Nodes", mail.other_machines
    yield "Mail", mail.stuck
    yield "Database", state.soundness  # last, so that no other finding waits for it


def _harness_checks() -> Iterator[tuple[str, Check]]:
    try:
        site = harnesses.site()
        found = [each for each in harnesses.every() if installer.is_wanted(each, site)]
    except (AxiOwlError, OSError) as error:
        failure = _from_error(error)
        yield "Harnesses", lambda: [failure]
        return
    if not found:
        fix = "Put one on the PATH, or name it: `axiowl install codex`."
        yield "Harnesses", lambda: [Finding(Severity.NOTE, "no harness was found", fix)]
    for each in found:
        for check in (harness.version, harness.integration, harness.sessions):
            yield each.integration.title, partial(check, each, site)


def _from_error(error: Exception) -> Finding:
    if isinstance(error, AxiOwlError):
        return Finding(Severity.PROBLEM, error.cause, error.next_step or "Try again.")
    if isinstance(error, OSError):
        return Finding(Severity.PROBLEM, str(error), "Check that it is yours and can be written.")
    # Its words could quote anything that was being read.
    what = f"a check broke with {type(error).__name__}"
    return Finding(Severity.PROBLEM, what, "Report it, with this output.")


def _without_home(text: str) -> str:
    homes = {str(home) for home in (Path.home(), Path.home().resolve()) if home.name}
    spellings = homes | {repr(home)[1:-1] for home in homes}  # as an OSError quotes it
    for spelling in sorted(spellings, key=len, reverse=True):
        text = re.sub(re.escape(spelling) + r"(?![\w-])", "~", text)
    return text
