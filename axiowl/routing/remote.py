"""Asking another node about its agents. The worker's link carries the question."""

import json
import os
import time
from collections import Counter

from axiowl.errors import AxiOwlError
from axiowl.model import REMOTE, Json
from axiowl.providers import table
from axiowl.providers.plumbing.patience import wait_for
from axiowl.registry import discovery, nodes
from axiowl.store import sql
from axiowl.store.database import after_commit, transaction
from axiowl.store.models import Lookup, Node
from axiowl.system import links, worker

_PATIENCE = 40.0

_answer = sql.Prepared(lambda id_: Lookup.select(Lookup.answer).where(Lookup.id == id_))


def share_ssh_agent(node: Node) -> None:
    """The worker outlives logins, so it dials with the latest sender's SSH agent."""
    agent_socket = os.environ.get("SSH_AUTH_SOCK")
    if agent_socket and node.host and agent_socket != node.agent_socket:
        with transaction():
            sql.update(node, agent_socket=agent_socket)


def _has_a_way(node: Node) -> bool:
    return bool(node.host) or links.is_up(node.node_id)


def _post(node: Node, name: str | None) -> Lookup:
    nodes.check_enabled(node)
    if not _has_a_way(node):
        raise AxiOwlError(
            f"{node.node_id} is not connected, and this machine cannot dial it",
            "Send from that machine first, or give its host with `axiowl node add`.",
        )
    share_ssh_agent(node)
    with transaction():
        after_commit(links.ring, node.node_id)
        after_commit(worker.ring)
        question = sql.insert(
            sql.draft(Lookup, node_id=node.node_id, name=name, asked_at=time.time())
        )
    worker.ensure_running()
    return question


def _collect(question: Lookup) -> Json:
    answer = wait_for(lambda: _answer.scalar(question.id), _PATIENCE, slowest=0.02)
    with transaction():
        sql.delete(question)
    if answer is None:
        return {"error": f"{question.node_id} did not answer in {_PATIENCE:g} s"}
    return dict(json.loads(answer))


def ask(node: Node, name: str) -> Json:
    """The local `agent_id` for that node's agent, if it has one; else `refusal` or `error`."""
    return _collect(_post(node, name))


def discover() -> Json:
    """Merge the agents of every node that can be asked, all at once."""
    asked = [node for node in nodes.every() if node.enabled and _has_a_way(node)]
    questions = [_post(node, None) for node in asked]
    outcomes: Counter[str] = Counter()
    problems = []
    for question in questions:
        answer = _collect(question)
        outcomes.update(answer.get("outcomes", {}))
        if "error" in answer:
            problems.append(f"{question.node_id}: {answer['error']}")
    family = table.family_of(REMOTE)
    return discovery.summary([discovery.report(family, outcomes, problems, found=bool(asked))])
