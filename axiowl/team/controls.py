"""The owner's changes to agents: names, policies, binding and removal."""

from axiowl.delivery import endings, forwarding, line, mailbox, posting
from axiowl.errors import AxiOwlError
from axiowl.model import OPERATOR, External, Phase, Policy, Stage, WhenClosed
from axiowl.providers import table
from axiowl.registry import agents, binding, discovery, editing, lookup, nodes
from axiowl.routing import resolving
from axiowl.store import evidence, sql
from axiowl.store.database import transaction
from axiowl.store.models import Agent, Alias, Message
from axiowl.team import stuck_mail


def add_agent(name: str, provider: str, session: str | None, node: str | None = None) -> Agent:
    family = table.family_of(table.normalise(provider))
    if family in table.HARNESSES and not node:
        discovery.discover([family])  # so that the row has its workspace, and its process is known
    with transaction(durable=True):
        return editing.enrol(name, provider, session, node)


def add_alias(target: str, alias: str) -> Agent:
    agent = resolving.agent(target)
    with transaction(durable=True):
        editing.give_alias(agent := agents.reread(agent), alias)
    return agent


def set_policy(
    target: str,
    policy: Policy | None = None,
    when_closed: WhenClosed | None = None,
    max_hops: int | None = None,
) -> Agent:
    chosen = {"policy": policy, "when_closed": when_closed, "max_hops": max_hops}
    values: dict[str, object] = {field: value for field, value in chosen.items() if value}
    agent = resolving.agent(target)
    if (
        policy == Policy.ACCEPT
        and agent.policy in (Policy.HOLD, Policy.REFUSE)
        and not agent.bypassed
    ):
        values["policy"] = None  # ending a hold is no consent to a bypass that nobody has seen
    return _change(agent, **values)


def set_external(target: str, level: External) -> Agent:
    return _change(resolving.agent(target), external=level)


def set_enabled(target: str, *, enabled: bool) -> Agent:
    return _change(resolving.agent(target), enabled=enabled)


def _change(agent: Agent, **values: object) -> Agent:
    with transaction(durable=True):
        apply(agent := agents.reread(agent), **values)
    posting.revive_worker()
    return agent


def apply(agent: Agent, **values: object) -> None:
    """Change an agent's settings and act on its waiting mail, in the caller's transaction."""
    if not (values := sql.changes_to(agent, **values)):
        return
    if agent.agent_id == OPERATOR and (
        not values.get("enabled", 1) or values.get("policy") == Policy.REFUSE
    ):
        raise AxiOwlError("the operator's mailbox always takes mail", "Notices depend on it.")
    sql.update(agent, **values)
    evidence.event("agent_changed", agent_id=agent.agent_id, **values)
    if agent.policy == Policy.REFUSE:
        for message in line.queued(agent):
            endings.fail(message, Stage.REFUSED, "refused: the recipient's policy takes no mail")
    line.review(agent)
    if "max_hops" in values:  # it also limits what this agent has sent
        sent = Message.select(Message.recipient_id).where(
            Message.phase == Phase.QUEUED, Message.actor_id.concat("") == agent.agent_id
        )
        line.review_lines_of(sql.fetch(sent.distinct()))


def remove_agent(target: str) -> Agent:
    with transaction(durable=True):
        _remove(agent := lookup.find(target))
    return agent


def _remove(agent: Agent) -> None:
    if agent.agent_id == OPERATOR:
        raise AxiOwlError("the operator's mailbox always exists", "Remove another agent.")
    if count := len(stuck_mail.unsettled(agent)):
        raise AxiOwlError(
            f"{count} messages still wait for {agent.label!r}",
            f"Give them up first: `axiowl resolve --agent {agent.agent_id} abandon`.",
        )
    if agent.is_mailbox and mailbox.unread(agent):
        raise AxiOwlError(
            f"{agent.label!r} has unread mail",
            f"Read it first: `axiowl inbox --as {agent.agent_id}`.",
        )
    sql.run(Alias.delete().where(Alias.agent_id == agent.agent_id))
    sql.delete(agent)
    evidence.event("agent_removed", agent_id=agent.agent_id)
    discovery.forget_scan(agent)


def remove_node(name: str) -> str:
    with transaction(durable=True):
        node = nodes.find(name)
        for agent in sql.fetch(Agent.select().where(Agent.node_id == node.node_id)):
            _remove(agent)
        sql.delete(node)
    return node.node_id


def rebind(target: str, session: str | None = None, *, with_mail: bool = False) -> Agent:
    """Bind a name to the conversation that took its place, or to `session`."""
    agent = lookup.find(target)
    family = table.family_of(agent.provider)
    if family not in table.HARNESSES:
        raise AxiOwlError(f"{agent.label!r} is not a session on this machine", "Nothing binds it.")
    discovery.discover([family])
    with transaction(durable=True):
        agent = agents.reread(agent)
        if not session and (heir := agents.get(agent.successor_id)) and not agent.named:
            bound = heir  # its name has moved on already; only the mail is left
        else:
            bound = _moved(agent, session or agent.displaced_by, with_mail=with_mail)
        if with_mail:
            for former in sql.fetch(Agent.select().where(Agent.successor_id == bound.agent_id)):
                forwarding.move(line.queued(former), former, bound)
        line.review(bound)
    posting.revive_worker()
    return bound


def _moved(agent: Agent, session: str | None, *, with_mail: bool) -> Agent:
    if session in (None, agent.session_id):
        if session or with_mail:
            return agent
        raise AxiOwlError(
            f"{agent.label!r} is in no binding conflict",
            "Name its new conversation with --session ID.",
        )
    if not agent.named:
        raise AxiOwlError(
            f"{agent.label!r} is a title, not a name that you gave", "Use `axiowl rename`."
        )
    if (successor := agents.of_session(agent.family, session or "")) is None:
        raise AxiOwlError(
            f"no {agent.provider} session has the id {session!r}",
            "`axiowl list agents --all --json` shows the ids.",
        )
    binding.move_name(agent, successor)
    return successor
