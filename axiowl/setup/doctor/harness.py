"""Checks of one harness: its version, its integration and its sessions."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

import psutil

from axiowl import __version__
from axiowl.errors import AxiOwlError
from axiowl.model import REACHABLE, RUNNING
from axiowl.providers.integration import Finding, Severity, Site
from axiowl.providers.plumbing.commands import run_to_end
from axiowl.registry import discovery
from axiowl.setup import harnesses, installer, record
from axiowl.setup.doctor import handshake
from axiowl.setup.harnesses import Harness
from axiowl.setup.steps import Action, Step
from axiowl.store import sql
from axiowl.store.models import Agent
from axiowl.team import mcp_servers


def version(harness: Harness, site: Site) -> Iterator[Finding]:
    integration, tested = harness.integration, harness.integration.tested_version
    probe = "`axiowl doctor --probe AGENT` tries the route on this machine."
    if which := integration.stand_in_only:
        what = f"{which}: tested only against a stand-in, never the real program"
        yield Finding(Severity.NOTE, what, probe)
    if (command := integration.version_command(site.env)) is None:
        what = f"version not known, as no command on the PATH gives it; tested with {tested}"
        yield Finding(Severity.NOTE, what, probe)
        return
    try:
        found = re.search(r"\d+(?:\.\d+)+", run_to_end(command, env=site.env))
    except AxiOwlError as error:
        yield Finding(Severity.PROBLEM, "its program does not give its version", error.next_step)
        return
    if found and found[0] == tested:
        yield Finding(Severity.OK, f"version {tested}, which is the one tested")
    else:
        what = f"version {found[0] if found else 'not recognised'}; tested with {tested}"
        yield Finding(Severity.NOTE, what, probe)


def integration(harness: Harness, site: Site) -> Iterator[Finding]:
    mend = f"Run `axiowl install {harness.name}`."
    optional = installer.consents_of(harness, site)
    steps = installer.reconcile(harness, site, optional, write=False)
    for step in steps:
        if step.action is Action.FAIL:
            yield Finding(Severity.PROBLEM, f"{step.where}: {step.what}", step.why)
            if step.where == harness.name:  # its changes or its record could not even be read
                return
    missing = [step for step in steps if step.is_change]
    if missing and not record.file_of(harness.name).exists():
        # Leaving one harness out is a choice; having none set up is not.
        in_use = any(record.file_of(other.name).exists() for other in harnesses.every())
        severity = Severity.NOTE if in_use else Severity.PROBLEM
        yield Finding(severity, "AxiOwl is not installed in it", mend)
        return
    for where, here in groupby(missing, lambda step: step.where):
        yield _drift(where, list(here), mend)
    if not steps:
        yield Finding(Severity.OK, "the integration is in place")
    yield _server(record.load(harness.name).mcp_command or list(site.mcp_command), site, mend)
    yield from harness.integration.findings(site)


def _drift(where: str, steps: list[Step], mend: str) -> Finding:
    needed = [step for step in steps if not step.is_approval]
    if not needed:
        return Finding(Severity.NOTE, f"{where}: {len(steps)} tool(s) not pre-approved", mend)
    if needed[0].action is Action.RUN:
        return Finding(Severity.PROBLEM, f"missing or out of date: what `{where}` installs", mend)
    states = (
        f"{step.what or 'the file'} is {'missing' if step.action is Action.ADD else 'out of date'}"
        for step in needed
    )
    return Finding(Severity.PROBLEM, f"{where}: {'; '.join(dict.fromkeys(states))}", mend)


def _server(command: list[str], site: Site, mend: str) -> Finding:
    answer = handshake.version_of(tuple(command), site.state_root)
    if answer is None:
        return Finding(Severity.PROBLEM, f"its MCP command does not answer: {command[0]}", mend)
    if answer != __version__:
        what = f"its MCP command starts AxiOwl {answer}, not this {__version__}: {command[0]}"
        return Finding(Severity.PROBLEM, what, mend)
    return Finding(Severity.OK, "its MCP command starts and answers")


def sessions(harness: Harness, _site: Site) -> Iterator[Finding]:
    """By agent id, never by title. The names of unreadable files can give a project away too."""
    for row in discovery.discover(harness.families)["providers"]:
        if not row["ok"]:
            what = f"some of {row['provider']}'s session files could not be read"
            fix = f"`axiowl discover {row['provider']}` names them and the cause."
            yield Finding(Severity.PROBLEM, what, fix)
    families = [family.name for family in harness.families]
    running = Agent.select().where(Agent.condition.in_(RUNNING), Agent.family.in_(families))
    reachable = 0
    for agent in sql.fetch(running):
        if agent.condition not in REACHABLE:
            why = agent.evidence_summary or "its route is not ready"
            fix = f"Restart it; one opened before `axiowl install {harness.name}` lacks the route."
            yield Finding(Severity.PROBLEM, f"{agent.agent_id} cannot be reached: {why}", fix)
        elif not agent.enabled:
            fix = f"`axiowl registry enable {agent.agent_id}` lets it take mail."
            yield Finding(Severity.NOTE, f"{agent.agent_id} is open, but disabled", fix)
        elif not agent.sendable:
            what = f"{agent.agent_id} is open, but no target: {agent.last_error}"
            yield Finding(Severity.NOTE, what, "Send to another session.")
        else:
            reachable += 1
            if agent.pid and _predates_install(harness, agent.pid):
                what = f"{agent.agent_id} was opened before the install, and has no tool to reply"
                yield Finding(Severity.NOTE, what, "Restart it.")
    yield Finding(Severity.OK, f"{reachable} open session(s) can be reached")


def _predates_install(harness: Harness, pid: int) -> bool:
    """Age alone does not tell: a harness may load a new server into an old process."""
    with suppress(psutil.Error, AxiOwlError):
        host = psutil.Process(pid)
        if host.create_time() < record.load(harness.name).first_installed_at:
            return not any(host in psutil.Process(mcp).parents() for mcp in mcp_servers.running())
    return False
