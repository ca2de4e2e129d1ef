"""From what somebody typed to exactly one agent."""

import os
import shlex
from typing import NamedTuple

from axiowl import settings
from axiowl.errors import AmbiguousError, NotFoundError
from axiowl.model import LOCAL_NODE, RUNNING
from axiowl.providers import table
from axiowl.registry import agents, names, nodes
from axiowl.store import sql
from axiowl.store.models import Agent

_LISTED = 10


class Address(NamedTuple):
    name: str
    node_id: str = LOCAL_NODE


class Match(NamedTuple):
    candidates: list[Agent]
    by_name: bool


def parse(text: str) -> Address:
    """Split `NAME@NODE`. A title may hold an @ too, so only a known node counts."""
    name, at, suffix = text.strip().rpartition("@")
    if at and name.strip():
        if names.key_of(suffix) == LOCAL_NODE:
            return Address(name.strip())
        if node := nodes.match(suffix):
            return Address(name.strip(), node.node_id)
    return Address(text.strip())


def match(address: Address) -> Match:
    """The agents that the strongest kind of match gives."""
    name, node_id = address
    if len(name) > settings.current().max_name_length * 2:
        return Match([], by_name=True)
    agent = agents.get(name.lower())
    if agent and node_id in (LOCAL_NODE, agent.node_id):
        return Match([agent], by_name=False)
    called = agents.with_name(name, node_id)
    if given := [agent for agent in called if agent.named]:
        return Match(given, by_name=True)
    if sessions := agents.with_session(name, node_id):
        return Match(sessions, by_name=False)
    called = (
        called
        or agents.with_alias(name, node_id, given=True)
        or agents.with_alias(name, node_id, given=False)
    )
    return Match([agent for agent in called if agent.sendable] or called, by_name=True)


def only(address: Address, candidates: list[Agent], workspace: str | None = None) -> Agent:
    """The one candidate, or the only open one. Anything else is an error that helps."""
    if not candidates:
        raise _miss(address, workspace)
    running = [agent for agent in candidates if agent.condition in RUNNING]
    if len(running or candidates) == 1:
        return (running or candidates)[0]
    raise AmbiguousError(
        f"{len(candidates)} sessions are called {address.name!r}: {_listed(running or candidates)}",
        "Use the agent id, or name one with `axiowl rename AGENT_ID NAME`.",
    )


def find(text: str) -> Agent:
    address = parse(text)
    return only(address, match(address).candidates)


def _listed(candidates: list[Agent]) -> str:
    shown = [
        f"{agent.label} ({agent.agent_id}, {agent.condition}, "
        f"{agent.workspace_path or agent.provider})"
        for agent in candidates[:_LISTED]
    ]
    rest = len(candidates) - len(shown)
    return "; ".join(shown) + (f"; and {rest} more" if rest else "")


def _miss(address: Address, workspace: str | None) -> NotFoundError:
    name, node_id = address
    cause = f"no agent is called {name[:200]!r}"
    if node_id != LOCAL_NODE:
        cause += f" on {node_id}"
    if provider := table.find_provider(name):
        running = sql.fetch(
            Agent.select().where(
                Agent.condition.in_(RUNNING), Agent.family == table.family_of(provider).name
            )
        )
        here = workspace or os.getcwd()  # noqa: PTH109
        running.sort(key=lambda agent: agent.workspace_path != here)
        if running:
            return NotFoundError(
                cause, f"That is a provider; its open sessions: {_listed(running)}."
            )
    if near := _near(name, node_id):
        return NotFoundError(cause, f"Did you mean {' or '.join(map(shlex.quote, near))}?")
    if "@" in name and node_id == LOCAL_NODE:
        return NotFoundError(cause, "If that is NAME@NODE, `axiowl node list` shows the nodes.")
    return NotFoundError(cause, "`axiowl list agents` shows the names.")


def _near(name: str, node_id: str) -> list[str]:
    import difflib

    rows = sql.tuples(
        Agent.select(Agent.name_key, Agent.display_name).where(
            Agent.enabled == 1, Agent.sendable == 1, Agent.node_id == node_id
        )
    )
    spelled = dict(rows)
    return [spelled[key] for key in difflib.get_close_matches(names.key_of(name[:200]), spelled)]
