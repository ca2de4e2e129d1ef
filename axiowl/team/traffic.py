"""Who has been writing to whom."""

import time
from typing import NamedTuple

from peewee import fn

from axiowl.model import Phase, State
from axiowl.store import messages, sql
from axiowl.store.models import Agent, Message

WINDOW = 24 * 3600.0
MOST_MESSAGES = 5000


class Flow(NamedTuple):
    sender_id: str
    recipient_id: str
    sent: int
    last_at: float


class Traffic(NamedTuple):
    flows: list[Flow]  # the busiest first
    whole_window: bool  # otherwise only the latest MOST_MESSAGES were counted


def recent() -> Traffic:
    since = time.time() - WINDOW
    floor = messages.newest_seq() - MOST_MESSAGES
    # Joining "" keeps SQLite on the range of rows, where it would walk an index to group.
    pair = Message.actor_id.concat(""), Message.recipient_id.concat("")
    counted = (
        Message.select(*pair, fn.COUNT(1), fn.MAX(Message.created_at))
        .where(Message.seq > floor, Message.created_at + 0 >= since)
        .where(Message.notice == 0, Message.state != State.FAILED, pair[0] != pair[1])
        .group_by(*pair)
        .order_by(fn.COUNT(1).desc())
    )
    left_out = Message.select(Message.seq).where(Message.seq == floor, Message.created_at >= since)
    return Traffic([Flow(*row) for row in sql.tuples(counted)], not sql.tuples(left_out))


def awaited(limit: int) -> list[Agent]:
    """The agents for whom mail waits."""
    recipients = Message.select(Message.recipient_id).where(Message.phase == Phase.QUEUED)
    return sql.fetch(Agent.select().where(Agent.agent_id.in_(recipients)).limit(limit))
