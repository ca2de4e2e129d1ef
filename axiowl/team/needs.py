"""What needs the owner, each with the commands that would settle it."""

import shlex

from peewee import fn

from axiowl.delivery import advice, holds
from axiowl.model import OPERATOR, Condition, Json, Phase, Waiting
from axiowl.registry import agents, nodes
from axiowl.store import sql
from axiowl.store.models import Agent, Message
from axiowl.system import links, worker


def _need(kind: str, what: str, commands: dict[str, str], **about: object) -> Json:
    """`commands` maps each action that would settle it to its command line."""
    return {
        "kind": kind,
        "what": what,
        "commands": commands,
        "agent_id": None,
        "message_id": None,
    } | about


def of_owner() -> list[Json]:
    needs = [*_uncertain_handoffs(), *_held_mail(), *_held_by_harnesses(), *_conflicts()]
    for node in nodes.every():
        if node.enabled and node.last_error and not links.is_up(node.node_id):
            verify = {"verify": f"axiowl node verify --id {node.node_id}"}
            what = f"node {node.node_id}: {node.last_error}"
            needs.append(_need(Waiting.NODE_UNREACHABLE, what, verify, node_id=node.node_id))
    queued = Message.select().where(Message.phase == Phase.QUEUED)
    if (depth := sql.count(queued)) and not worker.is_running():
        what = f"{depth} waiting, and no worker is running"
        needs.append(_need(Waiting.WORKER_UNAVAILABLE, what, {"start": "axiowl worker start"}))
    if unread := unread_count():
        needs.append(_need("unread", f"{unread} unread in your inbox", {"read": "axiowl inbox"}))
    return needs


def unread_count() -> int:
    unread = Message.select().where(Message.recipient_id == OPERATOR, Message.unread == sql.ONE)
    return sql.count(unread)


def _handle(agent: Agent) -> str:
    return shlex.quote(agent.handle)


def _need_of_message(kind: str, message: Message, what: str) -> Json:
    """Mail that is written already can only be given up."""
    commands = {"abandon": f"axiowl resolve {message.short_id} abandon"}
    about = {"agent_id": message.recipient_id, "message_id": message.message_id}
    return _need(kind, f"{message.short_id} {what}", commands, **about)


def _uncertain_handoffs() -> list[Json]:
    doubt = "may or may not have arrived, and later mail waits behind it"
    return [
        _need_of_message("uncertain_handoff", message, f"to {message.recipient_name} {doubt}")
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
    return needs


def _held_by_harnesses() -> list[Json]:
    held = Message.select().where(
        Message.phase == Phase.WATCHING, Message.waiting == Waiting.PROVIDER_HOLD
    )
    return [
        _need_of_message(
            Waiting.PROVIDER_HOLD, m, f"is held in {m.recipient_name}'s own window: {m.reason}"
        )
        for m in sql.fetch(held)
    ]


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
