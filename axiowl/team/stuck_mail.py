"""`resolve`: the owner gives up on mail, or lets it past a hold."""

from axiowl.delivery import endings, holds, hops, line, posting, upkeep
from axiowl.errors import AxiOwlError, UsageError
from axiowl.model import Phase, Stage, Waiting
from axiowl.registry import agents, lookup
from axiowl.store import evidence, messages, sql
from axiowl.store.database import transaction
from axiowl.store.models import Agent, Message

_UNSETTLED = (Phase.QUEUED, Phase.WRITING, Phase.UNCERTAIN, Phase.TRANSIT)
_WRITTEN = (Phase.WATCHING, Phase.RELAYED)


def unsettled(agent: Agent) -> list[Message]:
    """Its mail that waits, here or further on."""
    in_custody = Message.select().where(
        Message.phase.in_(_UNSETTLED + _WRITTEN), Message.recipient_id == agent.agent_id
    )
    mail = [m for m in sql.fetch(in_custody) if m.phase in _UNSETTLED or m.waiting]
    return sorted(mail, key=lambda message: message.seq)


def _chosen(message_id: str | None, agent: str | None) -> list[Message]:
    if (message_id is None) == (agent is None):
        raise UsageError("name one message or one agent", "Give a message id, or --agent NAME.")
    return unsettled(lookup.find(agent)) if agent else [messages.find(message_id or "")]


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
