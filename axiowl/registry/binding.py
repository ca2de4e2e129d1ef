"""Which conversation a name is bound to, when a process changes conversations."""

from axiowl.errors import AxiOwlError
from axiowl.model import RUNNING, Condition
from axiowl.providers.edge import Session
from axiowl.registry import agents
from axiowl.store import evidence, sql
from axiowl.store.models import Agent, Alias

_CLOCK_SLACK = 1.0  # some harnesses keep whole seconds
_FOLLOWS_THE_NAME = ("enabled", "policy", "when_closed", "max_hops", "external", "created_by")


def usurper(agent: Agent, live: list[Session]) -> Session | None:
    """The conversation that now sits where a named agent's did, if that is news."""
    if agent.seat is None or any(found.session_id == agent.session_id for found in live):
        return None
    seated = (found for found in live if found.presence and found.presence.seat == agent.seat)
    return next((found for found in seated if found.session_id != agent.displaced_by), None)


def displace(agent: Agent, found: Session) -> None:
    """The name follows into a fresh conversation; any other is a conflict for the owner."""
    successor = agents.of_session(agent.family, found.session_id)
    fresh_since = found.presence.fresh_since if found.presence else None
    # One that this seat began earlier, and has now gone back to, is not fresh.
    is_fresh = fresh_since is not None and fresh_since > (agent.seated_at or 0) - _CLOCK_SLACK
    if successor and not successor.named and is_fresh and agent.displaced_by is None:
        move_name(agent, successor)
        sql.update(agent, displaced_at=fresh_since)
    else:
        sql.update(agent, condition=Condition.BINDING_CONFLICT, displaced_by=found.session_id)
        evidence.event("binding_conflict", agent_id=agent.agent_id, now_open=found.session_id)


def move_name(agent: Agent, successor: Agent) -> None:
    """Give the agent's name, aliases and policies to another conversation. Its mail stays."""
    if successor.named:
        raise AxiOwlError(f"that session is called {successor.label!r} already", "Rename it first.")
    name, former = agent.display_name, successor.display_name
    agents.set_name(agent, agents.unnamed(agent.family, agent.session_id, None), named=False)
    agents.set_name(successor, name, named=True)
    agents.add_alias(successor, former, given=False)
    for alias in agents.aliases_of(agent):
        if alias.given:
            agents.add_alias(successor, alias.name, given=True)
    sql.run(Alias.delete().where(Alias.agent_id == agent.agent_id))
    sql.update(successor, **{field: getattr(agent, field) for field in _FOLLOWS_THE_NAME})
    sql.update(agent, successor_id=successor.agent_id, created_by=None)
    if agent.condition not in RUNNING:
        sql.update(agent, condition=Condition.CLOSED, displaced_by=successor.session_id)
    sql.run(
        Agent.update(successor_id=successor.agent_id).where(Agent.successor_id == agent.agent_id)
    )
    sql.run(Agent.update(successor_id=None).where(Agent.agent_id == successor.agent_id))
    evidence.event("name_rebound", from_agent=agent.agent_id, to_agent=successor.agent_id)
