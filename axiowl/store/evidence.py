"""Recording what happened: a row in the caller's transaction, and a log line once it commits."""

import json
import threading
import time
from datetime import UTC, datetime

from axiowl import settings
from axiowl.model import Json
from axiowl.store import mirror, sql
from axiowl.store.database import after_commit, transaction, transaction_token
from axiowl.store.models import Evidence, Message
from axiowl.system import links

STAGE = "delivery_stage"
NOTICE_FOR_NODE = "notice_for_node"

_stages_of = sql.Prepared(
    lambda seq: (
        Evidence.select()
        .where(Evidence.message_seq == seq, Evidence.event == STAGE)
        .order_by(Evidence.id)
    )
)


class _Unlogged(threading.local):
    token: object = None
    lines: dict[str, list[str]]


_unlogged = _Unlogged()


def timestamp(at: float | None) -> str | None:
    if at is None:
        return None
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds")[:-6] + "Z"


def stage(
    message: Message, name: str, detail: str = "", *, ok: bool = True, **more: object
) -> None:
    """Add a stage to the message's timeline. `detail` must hold none of its text."""
    facts = {"stage": name, "result": "ok" if ok else "error", "detail": detail, **more}
    _record(mirror.DELIVERY, STAGE, message, facts, owed_to=message.origin_node)


def event(name: str, message: Message | None = None, /, **facts: object) -> None:
    owed_to = message.origin_node if message and name == NOTICE_FOR_NODE else None
    _record(mirror.EVENTS, name, message, facts, owed_to)


def note(log: str, name: str, /, **facts: object) -> None:
    """Record something that concerns no message, such as an install or a rename."""
    with transaction():
        _record(log, name, None, facts)


def timeline(message: Message) -> list[Json]:
    return [
        {**json.loads(row.facts), "at": timestamp(row.at)} for row in _stages_of.all(message.seq)
    ]


def _record(
    log: str, name: str, message: Message | None, facts: Json, owed_to: str | None = None
) -> None:
    at, seq = time.time(), message.seq if message else None
    row = sql.draft(
        Evidence, at=at, event=name, message_seq=seq, owed_to=owed_to, facts=json.dumps(facts)
    )
    sql.insert(row)
    if owed_to:
        after_commit(links.ring, owed_to)
    if _unlogged.token is not transaction_token():
        _unlogged.token, _unlogged.lines = transaction_token(), {}
        after_commit(_flush, settings.current())
    line = {"at": timestamp(at), "event": name, "message_id": message and message.message_id}
    _unlogged.lines.setdefault(log, []).append(json.dumps(line | facts) + "\n")


def _flush(limits: settings.Settings) -> None:
    for log, lines in _unlogged.lines.items():
        mirror.append(log, lines, limits)
