"""Counting how often mail has been passed on with no person involved."""

from contextlib import suppress

from axiowl.registry import homes
from axiowl.store import sql
from axiowl.store.models import Agent, Message


def _next(agent: Agent) -> int:
    return agent.hop_sent if agent.hop_received is None else agent.hop_received + 1


def was_prompted(agent: Agent, *, above: int = 1) -> bool:
    """Whether a person has typed to the session since it last sent or received.

    That takes a look at its transcript, so it is asked only if the count is `above` this.
    """
    if _next(agent) > above:
        with suppress(Exception):  # unreadable means unproven, which keeps the guard on
            edge, target = homes.reach(agent)
            return edge.prompted_since(target, agent.hop_at)
    return False


def start_again(agent: Agent) -> None:
    sql.update(agent, hop_sent=1, hop_received=None)


def count_sent(message: Message, sender: Agent) -> None:
    message.hop = _next(sender)
    sql.update(sender, hop_sent=message.hop, hop_received=None, hop_at=message.created_at)


def count_received(message: Message, recipient: Agent, at: float) -> None:
    highest = max(message.hop, recipient.hop_received or 0)
    sql.update(recipient, hop_received=highest, hop_at=at)
