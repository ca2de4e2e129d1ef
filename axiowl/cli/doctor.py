"""`doctor`."""

import sys

import click

from axiowl.cli import options, output
from axiowl.model import Json
from axiowl.providers.integration import Severity
from axiowl.setup.doctor import probe, report


@click.command()
@click.option(
    "--probe",
    "target",
    metavar="AGENT",
    shell_complete=options.agent_names,
    help="Instead, send AGENT one harmless message and follow it.",
)
@click.option(
    "--timeout",
    type=options.Duration(bare=True),
    default="60",
    show_default=True,
    help="Seconds to follow the probe.",
)
@output.json_option
def doctor(target: str | None, timeout: float) -> None:
    """Check the installation, and say what mends each problem. Exits 1 if there is one."""
    if target is None:
        lines = report.examine()
    else:
        lines = (report.line("Probe", finding) for finding in probe.probe(target, timeout))
    findings: list[Json] = []
    for line in lines:
        if not output.wants_json():
            _print_finding(line, heading=not findings or findings[-1]["area"] != line["area"])
        findings.append(line)
    problems = sum(line["severity"] == Severity.PROBLEM for line in findings)
    shown = {"ok": not problems, "problems": problems, "findings": findings}
    output.show(
        shown, lambda _: output.say(f"\n{problems or 'No'} problem{'s' * (problems != 1)}.")
    )
    if problems:
        sys.exit(output.FAILED)


def _print_finding(line: Json, *, heading: bool) -> None:
    if heading:
        output.say(line["area"], bold=True)
    colour = {Severity.NOTE: "yellow", Severity.PROBLEM: "red"}.get(line["severity"])
    output.say(f"  {line['severity']:<8} {output.one_line(line['what'])}", fg=colour)
    if line["fix"]:
        output.say(f"  {'':<8} {output.one_line(line['fix'])}")
