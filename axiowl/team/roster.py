"""The list of agents."""

import time
from pathlib import Path
from typing import NamedTuple

from peewee import fn

from axiowl.model import RUNNING, Condition, Json, Phase
from axiowl.providers import table
from axiowl.registry import agents, discovery
from axiowl.store import sql
from axiowl.store.evidence import timestamp
from axiowl.store.models import Agent, Message

_RECENT = 20
_REMOTE_FRESH = 120.0
_ACTIVE = (*RUNNING, Condition.BINDING_CONFLICT)
_AS_STORED = (
    "agent_id",
    "display_name",
    "provider",
    "node_id",
    "workspace_path",
    "branch",
    "transcript_path",
    "source",
    "evidence_summary",
    "last_error",
    "when_closed",
    "max_hops",
    "external",
)

_waiting = sql.Prepared(
    lambda to: Message.select(fn.COUNT(Message.seq), fn.MAX(Message.hold)).where(
        Message.phase == Phase.QUEUED, Message.recipient_id == to
    )
)


class Roster(NamedTuple):
    agents: list[Agent]
    omitted: int

    def rows(self) -> list[Json]:
        return [view(agent) for agent in self.agents]


def _condition(agent: Agent) -> str:
    """Another node's word on its agent goes stale, and nothing here can check it."""
    is_stale = agent.is_remote and time.time() - (agent.last_verified_at or 0) > _REMOTE_FRESH
    return Condition.UNKNOWN if is_stale else agent.condition


def view(agent: Agent) -> Json:
    family = table.family_of(agent.provider)
    count, hold = _waiting.tuples(agent.agent_id)[0]
    return {
        **{field: agent.__data__[field] for field in _AS_STORED},
        "condition": _condition(agent),
        "address": agent.label,
        "aliases": [
            alias.name for alias in agents.aliases_of(agent) if alias.key != agent.name_key
        ],
        "provider_session_id": None if agent.is_mailbox else agent.session_id,
        "conflicting_session_id": agent.displaced_by,
        "named": bool(agent.named),
        "enabled": bool(agent.enabled),
        "sendable": bool(agent.sendable and agent.enabled),
        "not_sendable_because": "disabled" if not agent.enabled else agent.last_error,
        "create_supported": family.can_create,
        "rename_supported": family.can_rename,
        "policy": agent.policy or "accept",
        "approvals_bypassed": None if agent.bypassed is None else bool(agent.bypassed),
        "waiting_count": count,
        "waiting": (hold or agent.stall) if count else None,
        "last_seen_at": timestamp(agent.last_seen_at),
        "last_verified_at": timestamp(agent.last_verified_at),
    }


def list_agents(
    *,
    everything: bool = False,
    provider: str | None = None,
    workspace: str | None = None,
    here_only: bool = False,
    refresh: bool = True,
    most: int | None = None,
) -> Roster:
    """The open and the named agents, `workspace` first, then the most recent others."""
    query = Agent.select()
    if provider:
        query = query.where(Agent.family == table.family_of(table.normalise(provider)).name)
    if refresh:
        discovery.refresh_open()
    around = (
        [str(path) for path in (Path(workspace), *Path(workspace).parents)] if workspace else []
    )
    if here_only:
        query = query.where(Agent.workspace_path == _nearest_workspace(around))
    if everything:
        return Roster(_ranked(sql.fetch(query), around), 0)
    # Adding 0 keeps SQLite from choosing the index on these two, which nearly all rows match.
    usable = query.where(Agent.enabled + 0 == 1, Agent.sendable + 0 == 1)
    first = sql.fetch(usable.where(Agent.condition.in_(_ACTIVE)))
    first += sql.fetch(usable.where(Agent.named == sql.ONE, Agent.condition.not_in(_ACTIVE)))
    query = query.where(Agent.enabled == 1, Agent.sendable == 1)
    others = query.where(Agent.named == 0, Agent.condition.not_in(_ACTIVE))
    recent = sql.fetch(others.order_by(Agent.last_seen_at.desc()).limit(_RECENT))
    listed = [*_ranked(first, around), *recent][:most]
    return Roster(listed, sql.count(query) - len(listed))


def _ranked(found: list[Agent], around: list[str]) -> list[Agent]:
    known = {agent.workspace_path for agent in found}
    here = next((folder for folder in around if folder in known), "")

    def rank(agent: Agent) -> tuple[bool, bool, float]:
        is_elsewhere = agent.workspace_path != here
        return is_elsewhere, agent.condition not in _ACTIVE, -(agent.last_seen_at or 0)

    return sorted(found, key=rank)


def _nearest_workspace(around: list[str]) -> str:
    """The workspace that the current folder lies in."""
    query = Agent.select(Agent.workspace_path).where(Agent.workspace_path.in_(around)).distinct()
    return max((str(path) for (path,) in sql.tuples(query)), key=len, default="")
