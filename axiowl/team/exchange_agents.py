"""Agents as rows of `agents.tsv`."""

import re
from collections.abc import Sequence

from axiowl.errors import AxiOwlError, UsageError
from axiowl.model import (
    LOCAL_NODE,
    MAILBOX,
    OPERATOR,
    REMOTE,
    Condition,
    External,
    Json,
    Policy,
    WhenClosed,
)
from axiowl.providers import table
from axiowl.registry import agents, editing, homes, names, nodes
from axiowl.store import sql
from axiowl.store.models import Agent, Alias
from axiowl.team import controls
from axiowl.team.exchange_table import Row

_FACTS = ("title", "workspace_path", "branch", "transcript_path", "home", "last_error")
_ALIASES = {"aliases": True, "former_names": False}  # whether a person gave them
REQUIRED = ("display_name", "provider")
COLUMNS = (
    "agent_id",
    "display_name",
    "aliases",
    "provider",
    "provider_session_id",
    "node_id",
    "enabled",
    "policy",
    "when_closed",
    "max_hops",
    "external",
    "named",
    "former_names",
    "sendable",
    "source",
    *_FACTS,
)


def exported() -> list[list[object]]:
    every = sql.fetch(Agent.select().order_by(Agent.node_id, Agent.name_key, Agent.agent_id))
    return [[cells[column] for column in COLUMNS] for cells in map(_cells, every)]


def _cells(agent: Agent) -> Json:
    known = sorted(agents.aliases_of(agent), key=lambda alias: alias.key)
    return {
        **agent.__data__,
        **{flag: bool(agent.__data__[flag]) for flag in ("enabled", "named", "sendable")},
        **{
            column: [a.name for a in known if a.given == given and a.key != agent.name_key]
            for column, given in _ALIASES.items()
        },
        "provider_session_id": None if agent.is_mailbox else agent.session_id,
    }


def take(rows: Sequence[Row]) -> None:
    """Merge the rows, in the caller's transaction. Names are freed first, so that two can swap."""
    met: dict[str, tuple[Row, Agent, bool]] = {}
    for row in rows:
        with row.blamed():
            agent = _agent_of(row)
            if agent.agent_id in met:
                first = met[agent.agent_id][0].line
                raise AxiOwlError(f"this is the same agent as on line {first}", "Keep one row.")
            met[agent.agent_id] = row, agent, _is_given_name(row, agent)
            sql.update(agent, named=False)
            for column, given in _ALIASES.items():
                if column in row.cells:
                    own = Alias.delete().where(Alias.agent_id == agent.agent_id)
                    sql.run(own.where(Alias.given == given))
    for row, agent, is_given in met.values():
        with row.blamed():
            _name(agent, row, is_given=is_given)
            facts = {column: row.text(column) for column in _FACTS if column in row.cells}
            sql.update(agent, **facts | {"home": row.text("home") or agent.home})
            controls.apply(agent, **_controls(row))


def _agent_of(row: Row) -> Agent:
    """The agent that the row is about, added if it is new."""
    name, provider = row.required("display_name"), table.normalise(row.required("provider"))
    agent_id, node_id = _agent_id(row), LOCAL_NODE
    session_id = editing.checked_session(row.text("provider_session_id"))
    known = agents.get(agent_id)
    if names.key_of(node := row.text("node_id") or LOCAL_NODE) != LOCAL_NODE:
        node_id, provider, session_id = nodes.find(node).node_id, REMOTE, session_id or name
    elif provider == REMOTE:
        raise UsageError("a remote agent needs its node", "Fill in node_id.")
    elif provider == MAILBOX:
        session_id = None
    elif session_id is None and known is None:
        raise UsageError(f"a {provider} agent needs its session id", "Fill in provider_session_id.")
    family = table.family_of(provider)
    if known:
        stated = (family.name, node_id, session_id or known.session_id)
        if stated != (known.family, known.node_id, known.session_id):
            raise AxiOwlError(
                f"{known.agent_id} is another session here ({known.provider}, {known.session_id})",
                "Empty the agent_id of a new agent; `axiowl registry rebind` moves a name.",
            )
        return known
    if session_id:
        known = agents.of_session(family.name, session_id, node_id)
    else:
        known = agents.mailbox_called(name)
    if known:
        return known
    values: Json = {"node_id": node_id, "source": row.text("source") or "imported"}
    if family in table.HARNESSES:
        values["home"] = str(homes.remember_current(family).path)
        values["condition"] = (
            Condition.CLOSED if row.text("transcript_path") else Condition.UNSTARTED
        )
    else:
        values["condition"] = Condition.UNKNOWN if session_id else Condition.OPEN
    return agents.add(provider, session_id, names.tidied(name) or name, agent_id=agent_id, **values)


def _agent_id(row: Row) -> str | None:
    agent_id = (row.text("agent_id") or "").lower()
    if agent_id not in ("", OPERATOR) and not re.fullmatch("ag_[0-9a-z]{1,64}", agent_id):
        raise UsageError(f"{agent_id[:60]!r} is not an agent_id", "Leave it empty for a new agent.")
    return agent_id or None


def _is_given_name(row: Row, agent: Agent) -> bool:
    """A name typed over a title counts as given, though `named` was left false."""
    if row.flag("named") or agent.is_mailbox:
        return True
    name = row.required("display_name")
    is_title = name == (row.text("title") or agent.title) or name.startswith(f"{agent.family}-")
    return not (is_title or agent.is_remote)


def _name(agent: Agent, row: Row, *, is_given: bool) -> None:
    name = row.required("display_name")
    if is_given:
        editing.give_name(agent, name)
    else:
        agents.set_name(agent, names.tidied(name) or agent.display_name, named=False)
    for alias in row.names("aliases"):
        agents.add_alias(agent, editing.free_name(alias, agent, agent.node_id), given=True)
    for former in filter(None, map(names.tidied, row.names("former_names"))):
        agents.add_alias(agent, former, given=False)


def _controls(row: Row) -> Json:
    values = {
        "enabled": row.flag("enabled"),
        "sendable": row.flag("sendable"),
        "policy": row.word("policy", Policy),
        "when_closed": row.word("when_closed", WhenClosed) or WhenClosed.WAIT,
        "max_hops": row.number("max_hops"),
        "external": row.word("external", External) or External.VERIFIED,
    }
    return {column: value for column, value in values.items() if column in row.cells}
