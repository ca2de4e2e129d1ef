"""Searching the stored messages."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from peewee import SQL, fn

from axiowl.errors import UsageError
from axiowl.model import Phase, Proof, State
from axiowl.registry import lookup
from axiowl.store import database, messages, sql
from axiowl.store.models import Agent, Message, Text

_FOLLOW_PAUSE = 0.05


class Filters(NamedTuple):
    agent: str | None = None
    state: str | None = None
    since: float | None = None  # seconds back from now
    unanswered: bool = False
    thread: str | None = None
    search: str | None = None


def find(
    filters: Filters,
    *,
    limit: int | None = None,
    after: int = 0,
    before: int | None = None,
) -> list[Message]:
    """The newest `limit` matches whose `seq` lies between `after` and `before`, oldest first."""
    query = Message.select().where(Message.seq > after).order_by(Message.seq.desc()).limit(limit)
    if before is not None:
        query = query.where(Message.seq < before)
    if filters.state:
        query = query.where(Message.state == (state := _state(filters.state)))
        if state != State.ACCEPTED_BY_PROVIDER:  # says again what lets SQLite use its index
            query = query.where(Message.state != SQL("'accepted_by_provider'"))
    if filters.since:
        cutoff = time.time() - filters.since
        earliest = Message.select(Message.seq).where(Message.created_at >= cutoff)
        query = query.where(Message.seq >= earliest.order_by(Message.created_at).limit(1))
    if filters.unanswered:
        query = query.where(Message.expect_reply == sql.ONE, Message.proof != Proof.REPLY)
        query = query.where(Message.state != State.FAILED)
    if filters.search:
        found = fn.instr(fn.casefold(Text.body), filters.search.casefold()) > 0
        if filters.search.isascii():  # SQLite folds these itself, and far faster
            found = Text.body.contains(filters.search)
        query = query.where(fn.EXISTS(Text.select(Text.seq).where(Text.seq == Message.seq, found)))
    # Each half of an "or" has its own index, so they are asked apart.
    queries = [query]
    if filters.thread:
        root = messages.find(filters.thread).thread
        replies = (Message.thread == root) & Message.reply_to.is_null(False)
        queries = [q.where(half) for q in queries for half in (Message.message_id == root, replies)]
    if filters.agent:
        agent_id = lookup.find(filters.agent).agent_id
        halves = (Message.recipient_id == agent_id, Message.actor_id == agent_id)
        queries = [q.where(half) for q in queries for half in halves]
    found_by_seq = {message.seq: message for q in queries for message in sql.fetch(q)}
    return [found_by_seq[seq] for seq in sorted(found_by_seq)[-(limit or 0) :]]


def pending_for(agent: Agent, limit: int) -> dict[str, tuple[list[Message], int]]:
    """The oldest `limit` and the count, of mail that waits for the agent and of its own."""
    in_custody = [phase for phase in Phase if phase not in (Phase.DONE, Phase.LINGERING)]
    to_it = Message.recipient_id == agent.agent_id
    kinds = {
        "incoming": (to_it & (Message.phase == Phase.QUEUED), to_it & (Message.unread == sql.ONE)),
        "outgoing": (
            Message.phase.in_(in_custody)
            & (Message.actor_id.concat("") == agent.agent_id)
            & Message.proof.in_([Proof.NONE, Proof.PROVIDER]),
        ),
    }
    pending = {}
    for kind, conditions in kinds.items():
        seqs = sorted(
            {s for c in conditions for (s,) in sql.tuples(Message.select(Message.seq).where(c))}
        )
        oldest = Message.select().where(Message.seq.in_(seqs[:limit])).order_by(Message.seq)
        pending[kind] = sql.fetch(oldest), len(seqs)
    return pending


def _state(word: str) -> State:
    try:
        return State(word.strip().lower().replace("-", "_"))
    except ValueError:
        raise UsageError(f"unknown state {word[:40]!r}", f"Known: {', '.join(State)}.") from None


def changes() -> Iterator[None]:
    """Yields at once, and then whenever another process has changed the store."""
    seen = None
    while True:
        if (version := database.data_version()) != seen:
            seen = version
            yield
        time.sleep(_FOLLOW_PAUSE)


def follow(filters: Filters, limit: int | None) -> Iterator[Message]:
    """The latest matches, then each message once as it comes to match."""
    after, shown = 0, set[int]()
    for _ in changes():
        # A message in custody may yet change state, so stay behind the oldest of them.
        newest = messages.newest_seq()
        unsettled = Message.select(fn.MIN(Message.seq + 0)).where(
            Message.phase.in_([phase for phase in Phase if phase != Phase.DONE])
        )
        oldest = sql.scalar(unsettled) if filters.state else None
        matches = find(filters, limit=limit, after=after)
        yield from (message for message in matches if message.seq not in shown)
        skipped = matches[0].seq - 1 if limit and len(matches) == limit else 0
        after = max(after, skipped, newest if oldest is None else oldest - 1)
        shown, limit = {message.seq for message in matches}, None
