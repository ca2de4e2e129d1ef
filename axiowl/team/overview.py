"""The state of the whole installation, with what needs its owner first."""

import json
import shlex
import sys
from contextlib import suppress

from peewee import fn

from axiowl import __version__, paths
from axiowl.delivery import advice, holds
from axiowl.model import OPERATOR, Condition, Json, Phase, Waiting
from axiowl.registry import agents, nodes
from axiowl.store import mirror, sql
from axiowl.store.models import Agent, Message, Task
from axiowl.system import links, locks, worker

INSTALLED_FOLDER = "installed"  # `install` keeps a NAME.json here for each integration
UI_LOCK, UI_NOTE = "ui.lock", "ui.json"  # the page holds the one and describes itself in the other


def _need(kind: str, what: str, commands: dict[str, str], **about: object) -> Json:
    """`commands` maps each action that would settle it to its command line."""
    return {
        "kind": kind,
        "what": what,
        "commands": commands,
        "agent_id": None,
        "message_id": None,
    } | about


def needs_owner() -> list[Json]:
    needs = [*_uncertain_handoffs(), *_held_mail(), *_conflicts()]
    for node in nodes.every():
        if node.enabled and node.last_error and not links.is_up(node.node_id):
            verify = {"verify": f"axiowl node verify --id {node.node_id}"}
            what = f"node {node.node_id}: {node.last_error}"
            needs.append(_need(Waiting.NODE_UNREACHABLE, what, verify, node_id=node.node_id))
    if (depth := _count(Message.phase == Phase.QUEUED)) and not worker.is_running():
        what = f"{depth} waiting, and no worker is running"
        needs.append(_need(Waiting.WORKER_UNAVAILABLE, what, {"start": "axiowl worker start"}))
    if unread := _count(Message.recipient_id == OPERATOR, Message.unread == sql.ONE):
        needs.append(_need("unread", f"{unread} unread in your inbox", {"read": "axiowl inbox"}))
    return needs


def _count(*conditions: object) -> int:
    return sql.count(Message.select().where(*conditions))


def _handle(agent: Agent) -> str:
    return shlex.quote(agent.handle)


def _uncertain_handoffs() -> list[Json]:
    return [
        _need(
            "uncertain_handoff",
            f"{message.short_id} to {message.recipient_name} may or may not have arrived, "
            "and later mail waits behind it",
            {"abandon": f"axiowl resolve {message.short_id} abandon"},
            message_id=message.message_id,
            agent_id=message.recipient_id,
        )
        for message in sql.fetch(Message.select().where(Message.phase == Phase.UNCERTAIN))
    ]


def _held_mail() -> list[Json]:
    groups = (
        Message.select(
            Message.recipient_id, Message.hold, fn.COUNT(1), fn.MIN(Message.seq), Message.message_id
        )
        .where(Message.phase == Phase.QUEUED, Message.hold.in_(holds.NEED_THE_OWNER))
        .group_by(Message.recipient_id, Message.hold)
    )
    needs = []
    for recipient_id, hold, count, _, oldest in sql.tuples(groups):
        if (agent := agents.get(recipient_id)) is None:
            continue
        which = oldest[:8] if count == 1 else f"--agent {_handle(agent)}"
        commands = {action: f"axiowl resolve {which} {action}" for action in ("release", "abandon")}
        if not agent.enabled:
            commands = {
                "enable": f"axiowl registry enable {_handle(agent)}",
                "abandon": commands["abandon"],
            }
        elif hold in (Waiting.POLICY_HOLD, Waiting.PERMISSION_MODE):
            commands["accept"] = f"axiowl policy {_handle(agent)} accept"
        what = f"{count} held for {agent.label}: {advice.meaning(hold)}"
        about = {"agent_id": agent.agent_id, "message_id": oldest if count == 1 else None}
        needs.append(_need(hold, what, commands, count=count, **about))
    watched = Message.select().where(
        Message.phase == Phase.WATCHING, Message.waiting == Waiting.PROVIDER_HOLD
    )
    for message in sql.fetch(watched):
        short = message.short_id
        what = f"{short} is held in {message.recipient_name}'s own window: {message.reason}"
        about = {"agent_id": message.recipient_id, "message_id": message.message_id}
        needs.append(
            _need(
                Waiting.PROVIDER_HOLD, what, {"abandon": f"axiowl resolve {short} abandon"}, **about
            )
        )
    return needs


def _conflicts() -> list[Json]:
    with_mail = Message.select(Message.recipient_id).where(Message.phase == Phase.QUEUED)
    stranded = Agent.agent_id.in_(with_mail) & Agent.displaced_by.is_null(False)
    needs = []
    for agent in sql.fetch(
        Agent.select().where((Agent.condition == Condition.BINDING_CONFLICT) | stranded)
    ):
        heir = agents.get(agent.successor_id) if not agent.named else None
        name = _handle(heir or agent)
        commands = {"rebind_with_mail": f"axiowl registry rebind {name} --with-mail"}
        if heir:
            what = f"mail waits for {heir.label}'s earlier conversation {agent.session_id}"
            commands["abandon"] = f"axiowl resolve --agent {agent.agent_id} abandon"
        else:
            what = f"{agent.label} is bound to {agent.session_id}, but shows {agent.displaced_by}"
            commands["rebind"] = f"axiowl registry rebind {name}"
        needs.append(_need(Waiting.BINDING_CONFLICT, what, commands, agent_id=agent.agent_id))
    return needs


def local_service() -> Json:
    if locks.is_held(paths.run_file(UI_LOCK)):
        with suppress(OSError, ValueError):
            note = json.loads(paths.run_file(UI_NOTE).read_bytes())
            return {"running": True, **{key: note.get(key) for key in ("url", "pid", "version")}}
    return {"running": False}


def overview() -> Json:
    known = nodes.every()
    roles = ["dials other nodes"] * any(n.host for n in known) + ["is dialled"] * any(
        not n.host for n in known
    )
    installed = paths.state_root() / INSTALLED_FOLDER
    return {
        "needs_owner": needs_owner(),
        "state_root": str(paths.state_root()),
        "database": str(paths.database()),
        "logs": [str(paths.log_file(name)) for name in mirror.LOGS],
        "executable": sys.argv[0],
        "version": __version__,
        "integrations": sorted(path.stem for path in installed.glob("*.json")),
        "role": " and ".join(roles) or "local",
        "agents": sql.count(Agent.select()),
        "nodes": len(known),
        "queue_depth": _count(Message.phase.in_([Phase.QUEUED, Phase.TRANSIT])),
        "tasks": sql.count(Task.select()),
        "worker": worker.describe(),
        "local_service": local_service(),
    }
