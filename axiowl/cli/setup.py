"""`install` and `uninstall`."""

import sys
from collections.abc import Sequence
from itertools import groupby

import click

from axiowl.cli import output
from axiowl.errors import AxiOwlError
from axiowl.model import Json
from axiowl.providers.integration import Consent
from axiowl.routing import identity
from axiowl.setup import backups, installer
from axiowl.setup.installer import Outcome, Section
from axiowl.setup.steps import Action, Step

_providers = click.argument("providers", metavar="[PROVIDER]...", nargs=-1)
_dry_run = click.option("--dry-run", is_flag=True, help="Only show what would change.")


class _Terminal:
    """The installer's questions. With --json they go to standard error."""

    def __init__(self, *, yes: bool) -> None:
        self._yes = yes
        self._attended = not yes and sys.stdin.isatty()
        self.has_shown = False

    def show(self, plan: Sequence[Section]) -> None:
        if not self._yes:
            _list(plan, err=output.wants_json())
            self.has_shown = True

    def approve(self) -> bool:
        if not self._yes and not self._attended:
            raise AxiOwlError(
                "nothing was changed, because there is no terminal to ask on",
                "Run it again with --yes.",
            )
        return self._yes or click.confirm("Make these changes?", default=True, err=True)

    def consents(self, consent: Consent) -> bool | None:
        if self._attended:
            return click.confirm(click.wrap_text(consent.question), err=True)
        return True if self._yes and not consent.bypass else None


@click.command()
@_providers
@_dry_run
@click.option("--yes", "-y", is_flag=True, help="Answer yes to all but the bypass question.")
@click.option(
    "--accept-bypassed",
    is_flag=True,
    help="Let sessions that bypass approvals take other agents' mail.",
)
@output.json_option
def install(providers: tuple[str, ...], dry_run: bool, yes: bool, accept_bypassed: bool) -> None:
    """Set up the harnesses found here, or those named."""
    if accept_bypassed and not dry_run:
        identity.require_owner()
    terminal = _Terminal(yes=yes)
    outcome = installer.install(
        providers, terminal, dry_run=dry_run, accept_bypassed=accept_bypassed
    )
    _finish(outcome, dry_run=dry_run, listed=terminal.has_shown)


@click.command()
@_providers
@_dry_run
@click.option("--yes", "-y", is_flag=True, hidden=True, expose_value=False)
@output.json_option
def uninstall(providers: tuple[str, ...], dry_run: bool) -> None:
    """Take out what `install` added. Messages and names stay."""
    _finish(installer.uninstall(providers, dry_run=dry_run), dry_run=dry_run, listed=False)


def _finish(outcome: Outcome, *, dry_run: bool, listed: bool) -> None:
    def render(_: Json) -> None:
        if not listed or (outcome.applied and not outcome.ok):
            _list(outcome.sections)
        _sum_up(outcome)

    ok = outcome.ok and (outcome.applied or dry_run)
    output.show({"ok": ok, "dry_run": dry_run, **_as_json(outcome)}, render)
    if not ok:
        sys.exit(output.FAILED)


def _as_json(outcome: Outcome) -> Json:
    return {
        "changed": outcome.applied and outcome.has_changes,
        "integrations": [
            {
                "name": section.name,
                "title": section.title,
                "steps": [
                    step._asdict() | {"consent": step.consent and step.consent.question}
                    for step in section.steps
                ],
            }
            for section in outcome.sections
        ],
        "declined": [consent.question for consent in outcome.declined],
        "discovery": outcome.discovery,
    }


def _list(sections: Sequence[Section], *, err: bool = False) -> None:
    for section in sections:
        output.say(section.title + ": nothing to change" * (not section.steps), err=err, bold=True)
        for where, here in groupby(section.steps, lambda step: step.where):
            output.say(f"  {where}", err=err)
            for _, alike in groupby(here, lambda step: step.is_approval or step):
                first, *rest = alike
                colour = "red" if first.action is Action.FAIL else None
                output.say(f"    {_wording(first, len(rest))}", err=err, fg=colour)


def _wording(step: Step, more: int) -> str:
    if step.action is Action.FAIL:
        return f"cannot be changed: {step.what}. {step.why}"
    parts = (
        step.action,
        step.what,
        more and f"and {more} more tools",
        step.why and f"({step.why})",
        step.consent and "[by consent]",
    )
    return " ".join(str(part) for part in parts if part)


def _sum_up(outcome: Outcome) -> None:
    output.say()
    if not (outcome.applied and outcome.has_changes):
        output.say("Nothing was changed.")
    else:
        if any(step.backup for section in outcome.sections for step in section.steps):
            output.say(f"The earlier files are kept in {backups.folder()}.")
        output.say("Done. Restart any session that is open now, so that it picks this up.")
    if any(consent.bypass for consent in outcome.declined):
        output.say(
            "Agents' mail to sessions that bypass approvals is held; "
            "`axiowl install --accept-bypassed` lets it through."
        )
    if outcome.discovery:
        output.say(f"{outcome.discovery['total_rows']} sessions known: `axiowl list agents`.")
        output.fields(("Could not read", outcome.discovery["failure_reason"]), err=True)
