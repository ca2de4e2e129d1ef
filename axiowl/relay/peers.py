"""Which node is at the other end of a link, and which local rows stand for its agents."""

import re
import time
from itertools import count

from axiowl.delivery import crossing
from axiowl.model import LOCAL_NODE, REMOTE
from axiowl.registry import agents, names, nodes
from axiowl.relay import frames
from axiowl.relay.wire import LinkError
from axiowl.store import sql
from axiowl.store.database import transaction
from axiowl.store.models import Agent, Node


def recognise(hello: frames.Hello, node_id: str | None) -> Node:
    """The node that said hello. With `node_id` it can be no other; without, it may be new."""
    if hello.instance == nodes.own_instance():
        raise LinkError("that is this very state root", "A node must be another one.")
    with transaction(durable=True):
        known = next((node for node in nodes.every() if node.instance == hello.instance), None)
        if known and node_id not in (None, known.node_id):
            raise LinkError(
                f"that machine is known as the node {known.node_id} already", "Use that id."
            )
        node_id = node_id or (known.node_id if known else _free_id(hello.name))
        node = nodes.get(node_id) or nodes.save(node_id)
        if not node.enabled:
            raise LinkError(f"the node {node_id} is disabled")
        if node.instance not in (None, hello.instance):
            crossing.forget_handovers(node)
        sql.update(node, instance=hello.instance, version=hello.version, last_error=None)
    return node


def _free_id(name: str) -> str:
    """A peer chooses what it is called, but never takes another node's name."""
    base = re.sub(r"[^\w.-]+", "-", names.key_of(name))[:50].strip(".-") or "node"
    tries = (base if number == 1 else f"{base}-{number}" for number in count(1))
    return next(free for free in tries if free != LOCAL_NODE and not nodes.match(free))


def card_of(agent: Agent) -> frames.Card:
    return frames.Card.model_validate(
        {
            "agent_id": agent.agent_id,
            "name": agent.display_name[: frames.LONGEST_NAME],
            "named": bool(agent.named),
            "provider": agent.provider,
            "condition": agent.condition,
            "workspace": frames.prose(agent.workspace_path),
        },
        strict=False,
    )


def stand_in_for(card: frames.Card, node_id: str) -> tuple[Agent, str]:
    """The local row for that node's agent, and whether it is `new`, `updated` or the `same`."""
    name = names.tidied(card.name) or card.agent_id
    values = {
        "title": name,
        "condition": card.condition,
        "workspace_path": card.workspace,
        "evidence_summary": f"{card.provider} on {node_id}",
    }
    agent = agents.of_session(REMOTE, card.agent_id, node_id)
    outcome = "new" if agent is None else "updated" if sql.changes_to(agent, **values) else "same"
    if agent is None:
        agent = agents.add(REMOTE, card.agent_id, name, node_id=node_id, source="remote")
    now = round(time.time())
    sql.update(agent, **values, last_seen_at=now, last_verified_at=now)
    if not agent.named:
        agents.set_name(agent, name, named=False)
    if card.named and outcome != "same":  # the name is unique there, so it has left any other
        for former in agents.with_name(name, node_id):
            if former.agent_id != agent.agent_id and not former.named:
                agents.set_name(former, former.session_id, named=False)
                sql.update(former, title=None)
    return agent, outcome
