"""The owner's controls. They are never offered over MCP or to another node."""

from axiowl.delivery import endings, forwarding, holds, hops, line, mailbox, posting, upkeep
from axiowl.errors import AxiOwlError, UsageError
from axiowl.model import OPERATOR, External, Phase, Policy, Stage, Waiting, WhenClosed
from axiowl.providers import table
from axiowl.registry import agents, binding, discovery, editing, lookup, nodes
from axiowl.routing import resolving
from axiowl.store import evidence, messages, sql
from axiowl.store.database import transaction
from axiowl.store.models import Agent, Alias, Message

_UNSETTLED = (Phase.QUEUED, Phase.WRITING, Phase.UNCERTAIN, Phase.TRANSIT)
_WRITTEN = (Phase.WATCHING, Phase.RELAYED)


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
    if count := len(_unsettled(agent)):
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


def _unsettled(agent: Agent) -> list[Message]:
    """Its mail that waits, here or further on."""
    in_custody = Message.select().where(
        Message.phase.in_(_UNSETTLED + _WRITTEN), Message.recipient_id == agent.agent_id
    )
    mail = [m for m in sql.fetch(in_custody) if m.phase in _UNSETTLED or m.waiting]
    return sorted(mail, key=lambda message: message.seq)


def _chosen(message_id: str | None, agent: str | None) -> list[Message]:
    if (message_id is None) == (agent is None):
        raise UsageError("name one message or one agent", "Give a message id, or --agent NAME.")
    return _unsettled(lookup.find(agent)) if agent else [messages.find(message_id or "")]


def abandon(message_id: str | None = None, *, agent: str | None = None) -> list[Message]:
    """Stop waiting for a message, or for all of an agent's. Written ones stay `unknown`."""
    mail = _chosen(message_id, agent)
    if message_id and not upkeep.can_give_up(mail[0]):
        raise AxiOwlError(
            f"that message is settled already ({mail[0].state})", "There is nothing to abandon."
        )
    # What is unwritten goes first and together, or freeing the line would deliver the rest.
    with transaction(durable=True):
        unwritten = [m for m in map(messages.reread, mail) if m.phase == Phase.QUEUED]
        held = [message for message in unwritten if message.hold]
        for message in unwritten:
            endings.give_up(message, Stage.ABANDONED)
        line.review_lines_of(held)
    mail = [
        upkeep.give_up(m, Stage.ABANDONED) if m.phase != Phase.QUEUED else messages.reread(m)
        for m in mail
    ]
    posting.revive_worker()
    return mail


def release(message_id: str | None = None, *, agent: str | None = None) -> list[Message]:
    """Let held mail go, past the holds that are the owner's to lift."""
    with transaction(durable=True):
        mail = [
            m
            for m in _chosen(message_id, agent)
            if m.phase == Phase.QUEUED and m.hold in holds.NEED_THE_OWNER
        ]
        if message_id and not mail:
            raise AxiOwlError(
                "that message is under no hold that `release` lifts",
                f"`axiowl status {message_id}` says what it needs.",
            )
        for message in mail:
            recipient = agents.get(message.recipient_id)
            if recipient and not recipient.enabled:
                raise AxiOwlError(
                    f"{recipient.label!r} is disabled",
                    f"Run `axiowl registry enable {recipient.agent_id}`.",
                )
            if message.hold == Waiting.LOOP_GUARD and (sender := agents.get(message.actor_id)):
                hops.start_again(sender)
            sql.update(message, released=True, hop=min(message.hop, 1))
            evidence.stage(message, Stage.RELEASED, f"by the owner, from {message.hold}")
        line.review_lines_of(mail)
    posting.revive_worker()
    return [messages.reread(message) for message in mail]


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
