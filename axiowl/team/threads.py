"""Messages grouped into conversations, and the operator's inbox, a page at a time."""

from typing import NamedTuple

from peewee import fn

from axiowl.model import OPERATOR
from axiowl.store import messages, sql
from axiowl.store.models import Message
from axiowl.team import history

PAGE = 30
_BATCH, _MOST_BATCHES = 200, 10  # so that one very long conversation cannot make a page slow
_AROUND = 25

_replies = sql.Prepared(
    lambda root: Message.select(fn.COUNT(1)).where(
        Message.thread == root, Message.reply_to.is_null(False)
    )
)


class Entry(NamedTuple):
    message: Message
    first: Message  # the one that opened its conversation
    size: int  # of the conversation


class Listing(NamedTuple):
    entries: list[Entry]  # newest first
    older: int | None  # the `before` of the next page


class Thread(NamedTuple):
    """The part of a conversation that lies round one message, oldest first."""

    entry: Entry
    earlier: list[Message]
    later: list[Message]
    more_earlier: bool
    more_between: bool  # the message and `later`, which always ends with the newest


def _entry(message: Message) -> Entry:
    first = messages.get(message.thread)  # it may have been pruned
    size = _replies.scalar(message.thread) + bool(first and not first.reply_to)
    return Entry(message, first or message, size)


def conversations(filters: history.Filters, before: int | None = None) -> Listing:
    """Each conversation's newest match."""
    newest: dict[str, Message] = {}
    for _ in range(_MOST_BATCHES):
        batch = history.find(filters, limit=_BATCH, before=before)
        for message in reversed(batch):
            if len(newest) == PAGE and message.thread not in newest:
                return Listing([*map(_entry, newest.values())], message.seq + 1)
            newest.setdefault(message.thread, message)
        if len(batch) < _BATCH:
            return Listing([*map(_entry, newest.values())], None)
        before = batch[0].seq
    return Listing([*map(_entry, newest.values())], before)


def inbox(*, unread_only: bool = False, before: int | None = None) -> Listing:
    """What has been put in the operator's mailbox. Nothing is marked read."""
    query = Message.select().where(Message.recipient_id == OPERATOR)
    query = query.where(Message.unread == sql.ONE if unread_only else Message.written_at > 0)
    if before is not None:
        query = query.where(Message.seq < before)
    mail = sql.fetch(query.order_by(Message.seq.desc()).limit(PAGE + 1))
    return Listing([*map(_entry, mail[:PAGE])], mail[PAGE].seq + 1 if len(mail) > PAGE else None)


def around(message: Message) -> Thread:
    same = history.Filters(thread=message.message_id)
    earlier = history.find(same, limit=_AROUND + 1, before=message.seq)
    later = history.find(same, limit=_AROUND + 1, after=message.seq)
    return Thread(
        _entry(message),
        earlier[-_AROUND:],
        later[-_AROUND:],
        more_earlier=len(earlier) > _AROUND,
        more_between=len(later) > _AROUND,
    )
