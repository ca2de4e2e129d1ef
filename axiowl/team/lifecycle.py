"""Creating, renaming and opening sessions. Each step is logged in create-lifecycle.jsonl."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from axiowl import paths, settings
from axiowl.delivery import receipts, survey
from axiowl.errors import AxiOwlError, UnsupportedError, UsageError
from axiowl.model import MAILBOX, OPERATOR, RUNNING, Json, WhenClosed
from axiowl.providers import table
from axiowl.providers.edge import Target
from axiowl.registry import agents, editing, homes, lookup, merging, names
from axiowl.routing import send, validation
from axiowl.store import evidence, mirror, sql
from axiowl.store.database import transaction
from axiowl.store.models import Agent
from axiowl.system import locks
from axiowl.team import roster

_CREATION_PATIENCE = 300.0


class Launch(NamedTuple):
    argv: list[str]
    env: dict[str, str]
    cwd: str | None


@contextmanager
def _logged(action: str, **facts: object) -> Iterator[Json]:
    evidence.note(mirror.LIFECYCLE, f"{action}_started", **facts)
    outcome: Json = {}
    try:
        yield outcome
    except AxiOwlError as error:
        evidence.note(mirror.LIFECYCLE, f"{action}_failed", **facts, error=error.cause)
        raise
    evidence.note(mirror.LIFECYCLE, f"{action}_succeeded", **facts, **outcome)


def create(
    provider: str,
    name: str,
    workspace: Path,
    *,
    body: str | None = None,
    creator: Agent | None = None,
) -> Json:
    """A new named session, with the receipt of `body` as `message`."""
    if body is not None:
        validation.checked_body(body)
    agent, receipt = _new_agent(provider, name, workspace, creator, WhenClosed.RESUME), None
    if body is not None:
        request = send.Request(agent.agent_id, body, None if creator else OPERATOR, host=creator)
        receipt = receipts.receipt(send.send(request))
    return roster.view(agent) | {"message": receipt}


def _new_agent(
    provider: str, name: str, workspace: Path, creator: Agent | None, when_closed: WhenClosed
) -> Agent:
    provider, name = table.normalise(provider), names.checked(name)
    if not workspace.is_dir():
        raise UsageError(f"{workspace} is not a folder", "Give an existing one with --cwd.")
    paths.create_state_root()
    # One at a time, so that neither a name nor the limit can be taken twice.
    with locks.holding(paths.run_file("create.lock"), _CREATION_PATIENCE):
        editing.free_name(name)
        if creator:
            _check_allowance()
        with _logged("create", provider=provider, name=name) as outcome:
            agent = _create(provider, name, workspace.resolve(), creator, when_closed)
            outcome.update(agent_id=agent.agent_id, session_id=agent.session_id)
    return agent


def _check_allowance() -> None:
    made = Agent.select().where(Agent.created_by.is_null(False), Agent.enabled == 1)
    if sql.count(made) >= (limit := settings.current().max_created_agents):
        raise AxiOwlError(
            f"agents have created {limit} agents already (max_created_agents)",
            "Reuse one, or ask the owner to disable or remove some.",
        )


def _create(
    provider: str, name: str, workspace: Path, creator: Agent | None, when_closed: WhenClosed
) -> Agent:
    family, session_id = table.family_of(provider), None
    if provider != MAILBOX:
        if not family.can_create:
            raise UnsupportedError(
                f"creating a {provider} session is not supported",
                "Open one yourself, then name it with `axiowl rename`.",
            )
        home = homes.remember_current(family)
        session = table.edge_of(family).create(home, name, workspace)
        session_id = session.session_id
    with transaction(durable=True):
        if session_id:
            merging.merge(home, session, "created")
        agent = editing.enrol(name, provider, session_id)
        sql.update(agent, when_closed=when_closed, created_by=creator and creator.agent_id)
    return agent


def rename(agent: Agent, name: str) -> Json:
    """Give AxiOwl's name, and the harness's too where it has a way."""
    with _logged("rename", agent_id=agent.agent_id, name=names.checked(name)) as outcome:
        with transaction(durable=True):
            editing.give_name(agent := agents.reread(agent), name)
        outcome.update(renamed_in_harness=False, note=None)
        if agent.is_local_session:
            agent, _ = survey.look(agent)  # so that the name can follow this process
            try:
                edge, target = homes.reach(agent)
                edge.rename(target, agent.display_name)
                outcome["renamed_in_harness"] = True
            except (AxiOwlError, OSError) as error:
                outcome["note"] = f"Only AxiOwl's name changed: {error}"
        elif agent.is_remote:
            outcome["note"] = "Only this machine's name for it changed."
    return roster.view(agent) | outcome


def launch(provider: str, name: str, args: Sequence[str], workspace: Path) -> Launch:
    """How to open that name's conversation, which is created if the name is new."""
    family = table.family_of(provider := table.normalise(provider))
    if family not in table.HARNESSES:
        raise UnsupportedError(
            f"{provider} has no window to open", "Name a harness, such as codex."
        )
    address = lookup.Address(names.checked(name))
    if candidates := lookup.match(address).candidates:
        agent = lookup.only(address, candidates)
    else:
        edge = table.edge_of(family)
        # This refuses bad arguments before a session is made for them.
        edge.open_command(Target(provider, "a new session", edge.home(), name), args)
        agent = _new_agent(provider, name, workspace, None, WhenClosed.WAIT)
    if agent.family != family.name:
        raise AxiOwlError(
            f"{agent.label!r} is a {agent.provider} agent, not {provider}",
            "Launch it with its own provider, or choose another name.",
        )
    agent, presence = survey.look(agent)
    edge, target = homes.reach(agent)
    argv = edge.open_command(target, args)
    if presence.condition in RUNNING and not edge.joins_open_session(presence):
        raise AxiOwlError(
            f"{agent.label!r} is open already ({presence.detail or presence.condition}), "
            "and a second process would fork its history",
            "Use its window, or wait for its turn to end.",
        )
    evidence.note(mirror.LIFECYCLE, "launch", agent_id=agent.agent_id, session_id=agent.session_id)
    cwd = (
        agent.workspace_path
        if agent.workspace_path and Path(agent.workspace_path).is_dir()
        else None
    )
    return Launch(argv, edge.child_env(target.home), cwd)
