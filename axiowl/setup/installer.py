"""`install` and `uninstall`: choose the harnesses, show the plan, ask, apply, and log."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, Protocol

from axiowl import paths, settings
from axiowl.errors import AxiOwlError
from axiowl.model import Json
from axiowl.providers.integration import Consent, Site
from axiowl.registry import discovery
from axiowl.setup import bypass, harnesses, record
from axiowl.setup.applying import Installation
from axiowl.setup.harnesses import Harness
from axiowl.setup.steps import Action, Step
from axiowl.store import database, evidence, mirror
from axiowl.system import locks, sockets


class Section(NamedTuple):
    name: str
    title: str
    steps: list[Step]


class Dialogue(Protocol):
    def show(self, plan: Sequence[Section]) -> None: ...

    def approve(self) -> bool:
        """Whether to go ahead with what was shown."""

    def consents(self, consent: Consent) -> bool | None:
        """None if nobody could be asked."""


class Outcome(NamedTuple):
    sections: list[Section]
    applied: bool = False
    declined: Sequence[Consent] = ()
    discovery: Json | None = None

    @property
    def ok(self) -> bool:
        return not any(step.action is Action.FAIL for step in _steps(self.sections))

    @property
    def has_changes(self) -> bool:
        return any(step.is_change for step in _steps(self.sections))


def install(
    providers: Sequence[str], dialogue: Dialogue, *, dry_run: bool, accept_bypassed: bool
) -> Outcome:
    chosen, site = harnesses.named(providers), harnesses.site()
    chosen = chosen or [found for found in harnesses.every() if is_wanted(found, site)]
    if not chosen:
        raise AxiOwlError(
            "no harness was found", "Name one to set it up anyway: `axiowl install codex`."
        )
    consents = (consent for harness in chosen for consent in consents_of(harness, site))
    bypassing = [bypass.QUESTION, *(consent for consent in consents if consent.bypass)]
    declined = bypassing * (bypass.was_declined() and not accept_bypassed)

    plan = Outcome(_install(chosen, site, declined, write=False))
    if dry_run:
        return plan
    open_questions = [step.consent for step in _steps(plan.sections) if step.consent]
    dialogue.show(plan.sections)
    ordinary = (step for step in _steps(plan.sections) if step.consent not in bypassing)
    if any(step.is_change for step in ordinary) and not dialogue.approve():
        return plan
    refused = [
        consent
        for consent in dict.fromkeys(open_questions)
        if not consent.bypass and not dialogue.consents(consent)
    ]
    if any(consent.bypass for consent in open_questions) and not accept_bypassed:
        answer = dialogue.consents(bypass.QUESTION)
        if answer is False:
            bypass.remember_refusal()
        if not answer:
            refused.append(bypass.QUESTION)
            declined = bypassing
    with _alone():
        sockets.address_prefix()  # makes the folder that bridges listen in
        done = _install(chosen, site, [*declined, *refused], write=True)
        _log("install", done)
        if accept_bypassed:
            bypass.forget_refusal()
    found = discovery.discover([family for harness in chosen for family in harness.families])
    return Outcome(done, True, refused, found)


def uninstall(providers: Sequence[str], *, dry_run: bool) -> Outcome:
    installed = [found for found in harnesses.every() if record.file_of(found.name).exists()]
    chosen = harnesses.named(providers) or installed
    targets = [(harness.name, harness.integration.title) for harness in chosen]
    is_the_last = set(installed) <= set(chosen)
    if is_the_last and record.file_of(bypass.RECORD).exists():
        targets.append((bypass.RECORD, bypass.TITLE))
    site = harnesses.site()
    if dry_run:
        return Outcome([_uninstall(*target, site, write=False) for target in targets])
    with _alone():
        # Backwards, because the first to need a shared folder is the one that recorded it.
        done = [_uninstall(*target, site, write=True) for target in targets[::-1]][::-1]
        _log("uninstall", done)
        if is_the_last:
            bypass.forget_refusal()
    return Outcome(done, True)


def is_wanted(harness: Harness, site: Site) -> bool:
    return record.file_of(harness.name).exists() or harness.integration.present(site.env)


def consents_of(harness: Harness, site: Site) -> list[Consent]:
    try:
        return [change.consent for change in harness.integration.changes(site) if change.consent]
    except (AxiOwlError, OSError):
        return []  # `reconcile` meets the same trouble, and reports it


def reconcile(
    harness: Harness, site: Site, declined: Collection[Consent], *, write: bool
) -> list[Step]:
    try:
        changes = harness.integration.changes(site)
        return Installation(harness.name, site, write=write).install(changes, declined)
    except (AxiOwlError, OSError) as error:
        return [_failure(harness.name, error)]


def _install(
    chosen: Sequence[Harness], site: Site, declined: Collection[Consent], *, write: bool
) -> list[Section]:
    sections = [
        Section(found.name, found.integration.title, reconcile(found, site, declined, write=write))
        for found in chosen
    ]
    if bypass.QUESTION not in declined and not settings.current().accept_bypassed:
        steps = Installation(bypass.RECORD, site, write=write).install([bypass.change()])
        sections.append(Section(bypass.RECORD, bypass.TITLE, steps))
    return sections


def _uninstall(name: str, title: str, site: Site, *, write: bool) -> Section:
    try:
        return Section(name, title, Installation(name, site, write=write).uninstall())
    except (AxiOwlError, OSError) as error:
        return Section(name, title, [_failure(name, error)])


def _failure(name: str, error: AxiOwlError | OSError) -> Step:
    if isinstance(error, AxiOwlError):
        return Step(Action.FAIL, name, error.cause, error.next_step)
    return Step(Action.FAIL, name, str(error), "Make it accessible, then try again.")


def _steps(sections: Sequence[Section]) -> Iterator[Step]:
    return (step for section in sections for step in section.steps)


@contextmanager
def _alone() -> Iterator[None]:
    settings.current()  # change nothing that could not be logged
    database.connection()
    with locks.holding(paths.run_file("install.lock"), 300):
        yield


def _log(event: str, sections: Sequence[Section]) -> None:
    for section in sections:
        # A parser's complaint can quote the file, so a failure is logged without its cause.
        steps = [
            {"action": step.action, "where": step.where, "backup": step.backup}
            | ({"what": step.what} if step.is_change else {})
            for step in section.steps
        ]
        ok = Outcome([section]).ok
        evidence.note(mirror.ACTIVATION, event, integration=section.name, ok=ok, steps=steps)
