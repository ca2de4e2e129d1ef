"""Checks of mail that does not move, and of the machines that it may be bound for."""

import shlex
from collections.abc import Iterator

from peewee import fn

from axiowl import __version__
from axiowl.delivery import advice
from axiowl.model import Json, Phase, Waiting
from axiowl.providers.integration import Finding, Severity
from axiowl.registry import agents, nodes
from axiowl.store import messages, sql
from axiowl.store.models import Agent, Message
from axiowl.system import links
from axiowl.team import needs

_BEFORE_A_NAME = ("--agent", "policy", "enable", "rebind")


def other_machines() -> Iterator[Finding]:
    for node in nodes.every():
        name, verify = node.node_id, f"Run `axiowl node verify --id {node.node_id}`."
        if not node.enabled:
            yield Finding(Severity.OK, f"{name} is disabled")
        elif links.is_up(name):
            yield Finding(Severity.OK, f"{name} is connected")
        elif node.last_error:  # ssh's words name hosts and users
            yield Finding(Severity.PROBLEM, f"the last link to {name} failed", verify)
        elif node.host and not node.last_verified_at:
            yield Finding(Severity.NOTE, f"{name} has never been verified", verify)
        else:
            yield Finding(Severity.OK, f"{name} has no link open just now")
        if node.version not in (None, __version__):
            what = f"{name} last ran AxiOwl {node.version}, and this is {__version__}"
            yield Finding(Severity.NOTE, what, f"Upgrade the older one. {verify}")


def stuck() -> Iterator[Finding]:
    of_mail = (need for need in needs.of_owner() if need["kind"] != Waiting.NODE_UNREACHABLE)
    findings = [*map(_need, of_mail), *_stalled()]
    yield from findings or [Finding(Severity.OK, "none is stuck")]


def _need(need: Json) -> Finding:
    """As `status` words it, but with ids for names, which may be session titles."""
    kind, agent = need["kind"], agents.get(need["agent_id"])
    commands = (_by_id(command, agent) for command in need["commands"].values())
    fix = f"Run {' or '.join(f'`{command}`' for command in commands)}."
    if agent is None:
        return Finding(Severity.NOTE if kind == "unread" else Severity.PROBLEM, need["what"], fix)
    why = advice.meaning(kind) if kind in list(Waiting) else "a write may or may not have arrived"
    count = f"{need['count']} message(s)" if "count" in need else "mail"
    return Finding(Severity.PROBLEM, f"{count} for {agent.agent_id} ({kind}): {why}", fix)


def _by_id(command: str, agent: Agent | None) -> str:
    meant = filter(None, (agent and agents.get(agent.successor_id), agent))
    ids = {each.label: each.agent_id for each in meant}
    words = shlex.split(command)
    pairs = zip(["", *words], words, strict=False)
    return shlex.join(ids.get(word, word) if at in _BEFORE_A_NAME else word for at, word in pairs)


def _stalled() -> Iterator[Finding]:
    """Mail that goes by itself once its recipient can take it."""
    lines = (
        Message.select(Message.recipient_id, fn.COUNT(1), fn.MIN(Message.seq), Message.message_id)
        .where(Message.phase == Phase.QUEUED, Message.hold.is_null())
        .group_by(Message.recipient_id)
    )
    for recipient_id, count, _, oldest in sql.tuples(lines):
        if (agent := agents.get(recipient_id)) and agent.stall:
            why = f"({agent.stall}): {advice.meaning(agent.stall)}"
            fix = advice.step_while_waiting(messages.find(oldest), agent.stall, agent.agent_id)
            yield Finding(Severity.NOTE, f"{count} message(s) for {agent.agent_id} {why}", fix)
