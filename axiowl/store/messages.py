"""Finding stored messages."""

import json
import re

from peewee import fn

from axiowl.errors import AmbiguousError, NotFoundError
from axiowl.model import Json
from axiowl.store import sql
from axiowl.store.models import Message, Text

_ID_PREFIX = re.compile(r"[0-9a-f-]{1,36}")

_by_seq = sql.Prepared(lambda seq: Message.select().where(Message.seq == seq))
_text = sql.Prepared(lambda seq: Text.select().where(Text.seq == seq))
_between = sql.Prepared(
    lambda low, high: Message.select().where(Message.message_id.between(low, high)).limit(5)
)


def get(message_id: str) -> Message | None:
    return _between.first(message_id, message_id)


def find(prefix: str) -> Message:
    """The one message whose id starts with `prefix`."""
    wanted = prefix.strip().lower()
    matches = _between.all(wanted, wanted + "~") if _ID_PREFIX.fullmatch(wanted) else []
    if not matches:
        raise NotFoundError(
            f"no message has the id {prefix[:40]!r}", "`axiowl list messages` shows the ids."
        )
    if len(matches) > 1:
        listed = ", ".join(match.message_id for match in matches)
        raise AmbiguousError(
            f"several message ids start with {wanted!r}: {listed}", "Give more of it."
        )
    return matches[0]


def reread(message: Message) -> Message:
    if fresh := _by_seq.first(message.seq):
        return fresh
    raise NotFoundError(f"message {message.message_id} has been pruned")


def newest_seq() -> int:
    return sql.scalar(Message.select(fn.MAX(Message.seq))) or 0


def mark_of(message: Message) -> Json:
    return dict(json.loads(message.mark or "{}"))


def text_of(message: Message) -> Text:
    return _text.first(message.seq) or sql.draft(Text, body="")
