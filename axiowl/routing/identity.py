"""Who is calling, by the word of the host."""

import os
from collections.abc import Mapping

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
    found = [
        agent for family, session in hinted if (agent := agents.of_session(family.name, session))
    ]
    if len({family.shell_variable for family, _ in hinted}) < 2:
        return found[0] if found else _discovered(hinted)
    # One harness was started from another's shell, so both left their variables: the nearer wins.
    discovery.discover([family for family, _ in hinted])
    by_pid = {
        agent.pid: agent
        for family, session in hinted
        if (agent := agents.of_session(family.name, session))
    }
    return next((by_pid[pid] for pid in processes.ancestors() if pid in by_pid), None)


def _discovered(hinted: list[tuple[table.Family, str]]) -> Agent | None:
    for family, session_id in hinted:
        discovery.discover([family])
        if agent := agents.of_session(family.name, session_id):
            return agent
    return None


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
    if agent := _discovered([(family, session_id)]):
        return agent
    home = homes.remember_current(family)
    with transaction():
        agent, _ = merging.merge(home, Session(family.providers[0], session_id), "first contact")
    assert agent is not None
    return agent
