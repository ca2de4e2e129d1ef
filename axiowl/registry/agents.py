"""Reading and storing agent rows."""

import os
from collections.abc import Iterable
from typing import Any

from axiowl.errors import NotFoundError
from axiowl.model import LOCAL_NODE
from axiowl.providers import table
from axiowl.registry import names
from axiowl.store import sql
from axiowl.store.models import Agent, Alias

_by_id = sql.Prepared(lambda agent_id: Agent.select().where(Agent.agent_id == agent_id))
_by_session = sql.Prepared(
    lambda session, node: Agent.select().where(Agent.session_id == session, Agent.node_id == node)
)
_by_name = sql.Prepared(
    lambda key, node: Agent.select().where(Agent.name_key == key, Agent.node_id == node)
)
_by_alias = sql.Prepared(
    lambda key, node, given: (
        Agent.select()
        .join(Alias, on=Alias.agent_id == Agent.agent_id)
        .where(Alias.key == key, Alias.given == given, Agent.node_id == node)
    )
)
_aliases = sql.Prepared(lambda agent_id: Alias.select().where(Alias.agent_id == agent_id))


def get(agent_id: str | None) -> Agent | None:
    return _by_id.first(agent_id)


def each(agent_ids: Iterable[str | None]) -> list[Agent]:
    """Those that still exist, once each."""
    return [agent for agent_id in dict.fromkeys(agent_ids) if (agent := get(agent_id))]


def reread(agent: Agent) -> Agent:
    if fresh := get(agent.agent_id):
        return fresh
    raise NotFoundError(f"{agent.label!r} has been removed from the registry")


def with_session(session_id: str, node_id: str = LOCAL_NODE) -> list[Agent]:
    return _by_session.all(session_id, node_id)


def of_session(family: str, session_id: str, node_id: str = LOCAL_NODE) -> Agent | None:
    return next((row for row in with_session(session_id, node_id) if row.family == family), None)


def with_name(name: str, node_id: str = LOCAL_NODE) -> list[Agent]:
    return _by_name.all(names.key_of(name), node_id)


def mailbox_called(name: str) -> Agent | None:
    return next((agent for agent in with_name(name) if agent.is_mailbox), None)


def with_alias(name: str, node_id: str = LOCAL_NODE, *, given: bool) -> list[Agent]:
    return _by_alias.all(names.key_of(name), node_id, given)


def aliases_of(agent: Agent) -> list[Alias]:
    return _aliases.all(agent.agent_id)


def add_alias(agent: Agent, name: str, *, given: bool) -> None:
    key = names.key_of(name)
    if given:
        sql.run(Alias.delete().where(Alias.key == key, Alias.agent_id == agent.agent_id))
    if key != agent.name_key:
        row = sql.draft(Alias, key=key, agent_id=agent.agent_id, name=name, given=given)
        sql.insert(row, or_ignore=True)


def unnamed(family: str, session_id: str, title: str | None) -> str:
    """What a session is called until a person names it."""
    return title or names.made_up(family, session_id, lambda name: bool(with_name(name)))


def set_name(agent: Agent, name: str, *, named: bool) -> None:
    sql.update(agent, display_name=name, name_key=names.key_of(name), named=named)


def add(provider: str, session_id: str | None, name: str, **values: Any) -> Agent:
    """Store a new agent. One with no session, a mailbox, is its own."""
    agent_id = values.pop("agent_id", None) or f"ag_{os.urandom(6).hex()}"
    row = sql.draft(
        Agent,
        agent_id=agent_id,
        display_name=name,
        name_key=names.key_of(name),
        provider=provider,
        family=table.family_of(provider).name,
        session_id=session_id or agent_id,
        **values,
    )
    return sql.insert(row)
