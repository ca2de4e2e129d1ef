"""Names that a person gives."""

from axiowl.errors import AxiOwlError, UsageError
from axiowl.model import LOCAL_NODE, MAILBOX, OPERATOR, REMOTE, Condition
from axiowl.providers import table
from axiowl.registry import agents, homes, names, nodes
from axiowl.store.models import Agent


def free_name(name: str, owner: Agent | None = None, node_id: str = LOCAL_NODE) -> str:
    """`name`, checked, unless a person has given it to another agent or it is another's id."""
    name = names.checked(name)
    holders = [
        *(agent for agent in agents.with_name(name, node_id) if agent.named),
        *agents.with_alias(name, node_id, given=True),
        *agents.with_session(name, node_id),
        *filter(None, [agents.get(name.lower())]),
    ]
    for holder in holders:
        if owner is None or holder.agent_id != owner.agent_id:
            raise AxiOwlError(
                f"the name {name!r} belongs to another agent ({holder.agent_id})",
                "Choose another name, or move this one with `axiowl registry rebind`.",
            )
    return name


def give_name(agent: Agent, name: str) -> None:
    """Name an agent. What it was called stays as an alias."""
    if agent.agent_id == OPERATOR and names.key_of(name) != OPERATOR:
        raise AxiOwlError("the operator's mailbox keeps its name", "Give it an alias instead.")
    former = agent.display_name
    agents.set_name(agent, free_name(name, agent, agent.node_id), named=True)
    agents.add_alias(agent, former, given=False)


def give_alias(agent: Agent, alias: str) -> None:
    alias = free_name(alias, agent, agent.node_id)
    if any(other.agent_id != agent.agent_id for other in agents.with_name(alias, agent.node_id)):
        raise AxiOwlError(
            f"{alias!r} is another session's title, which would win over an alias",
            "Choose another alias, or use `axiowl rename`.",
        )
    agents.add_alias(agent, alias, given=True)


def checked_session(session_id: str | None) -> str | None:
    session_id = (session_id or "").strip()
    if not session_id.isprintable() or len(session_id) > 500:
        raise UsageError(f"{session_id[:60]!r} cannot be a session id", "Copy it from the harness.")
    return session_id or None


def enrol(name: str, provider: str, session_id: str | None, node: str | None = None) -> Agent:
    """Name a session or make a mailbox, in the caller's transaction. Repeating it is harmless."""
    provider, name = table.normalise(provider), names.checked(name)
    session_id = checked_session(session_id)
    node_id, home, condition = LOCAL_NODE, None, Condition.UNSTARTED
    if node and names.key_of(node) != LOCAL_NODE:
        node_id, provider, condition = nodes.find(node).node_id, REMOTE, Condition.UNKNOWN
        session_id = session_id or name  # that node resolves it, whatever kind of address it is
    elif provider == REMOTE:
        raise UsageError("a remote agent needs its node", "Add --node NODE.")
    elif provider == MAILBOX:
        same = agents.mailbox_called(name)
        condition, session_id = Condition.OPEN, same.session_id if same else None
    elif session_id is None:
        raise UsageError(
            f"a {provider} agent needs its session id",
            "Add --session ID; `axiowl list agents --all --json` shows the ids.",
        )
    else:
        home = str(homes.remember_current(table.family_of(provider)).path)
    family = table.family_of(provider).name
    if session_id and (agent := agents.of_session(family, session_id, node_id)):
        give_name(agent, name)
        return agent
    return agents.add(
        provider,
        session_id,
        free_name(name, None, node_id),
        named=True,
        node_id=node_id,
        home=home,
        condition=condition,
        source="registered",
    )
