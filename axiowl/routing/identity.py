"""Who is calling, by the word of the host."""

import os
from collections.abc import Mapping

from axiowl.errors import AxiOwlError
from axiowl.providers import table
from axiowl.providers.edge import Caller, Session
from axiowl.registry import agents, discovery, homes, merging
from axiowl.store.database import transaction
from axiowl.store.models import Agent
from axiowl.system import processes


def of_shell(env: Mapping[str, str] = os.environ) -> Agent | None:
    """The registered agent in whose shell this command runs, if any."""
    hinted = [
        (family, env[family.shell_variable])
        for family in table.HARNESSES
        if env.get(family.shell_variable)
    ]

    def registered() -> list[Agent]:
        return [agent for f, session in hinted if (agent := agents.of_session(f.name, session))]

    # Where one harness was started from another's shell, both left their variables.
    is_nested = len({family.shell_variable for family, _ in hinted}) > 1
    if hinted and (is_nested or not registered()):
        discovery.discover([family for family, _ in hinted])
    found = registered()
    if len(found) < 2:
        return next(iter(found), None)
    by_pid = {agent.pid: agent for agent in found}
    if nearest := next((by_pid[pid] for pid in processes.ancestors() if pid in by_pid), None):
        return nearest
    raise AxiOwlError(
        f"this shell has the variables of {' and '.join(repr(agent.label) for agent in found)}, "
        "so its identity is unclear",
        "Use the MCP tools, or a terminal of your own.",
    )


def require_owner() -> None:
    """Keep an agent from lifting the holds that are there to stop it."""
    if agent := of_shell():
        raise AxiOwlError(
            f"this is the owner's command, and this is the shell of the agent {agent.label!r}",
            "The owner can run it in a terminal of their own, or in `axiowl ui`.",
        )


def families_of_client(client: str) -> list[table.Family]:
    return [family for family in table.HARNESSES if client.startswith(family.mcp_clients)]


def of_mcp_call(caller: Caller) -> Agent | None:
    """The session that makes this call, enrolled if this is its first contact."""
    for family in families_of_client(caller.client):
        if session_id := table.edge_of(family).identify(caller):
            return of_session(family, session_id)
    return None


def of_session(family: table.Family, session_id: str) -> Agent:
    """The agent for a session that its host has named."""
    if agent := agents.of_session(family.name, session_id):
        return agent
    discovery.discover([family])
    if agent := agents.of_session(family.name, session_id):
        return agent
    home = homes.remember_current(family)
    with transaction():
        agent, _ = merging.merge(home, Session(family.providers[0], session_id), "first contact")
    assert agent is not None
    return agent
