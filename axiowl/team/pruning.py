"""Deleting old history. Mail that is unread, waiting or still watched is never touched."""

import time

from peewee import fn

from axiowl.model import Json, Phase
from axiowl.store import evidence, mirror, sql
from axiowl.store.database import transaction
from axiowl.store.models import Evidence, Message, Node, Notice, Text

_BATCH = 500  # rows to a transaction, so that senders never wait long


def prune(older_than: float, *, dry_run: bool = False) -> Json:
    now = time.time()
    unreported = Evidence.select(Evidence.id).join(Node, on=Node.node_id == Evidence.owed_to)
    unreported = unreported.where(
        Evidence.message_seq == Message.seq, Evidence.id > Node.reported_through
    )
    old = Message.select(Message.seq).where(
        Message.created_at < now - older_than,
        Message.phase.concat("") == Phase.DONE,
        Message.unread == 0,
        # Until it expires, its node may hand it over again, and must be told that it is here.
        Message.origin_node.is_null() | ((Message.expires_at < now) & ~fn.EXISTS(unreported)),
    )
    if dry_run:
        return {"messages": sql.count(old), "dry_run": True}
    count = 0
    while True:
        with transaction():
            seqs = [seq for (seq,) in sql.tuples(old.limit(_BATCH))]
            for column in (Message.seq, Text.seq, Evidence.message_seq, Notice.about_seq):
                sql.run(column.model.delete().where(column.in_(seqs)))
        count += len(seqs)
        if len(seqs) < _BATCH:
            break
    with transaction():
        loose = Evidence.message_seq.is_null() & (Evidence.at < now - older_than)
        sql.run(Evidence.delete().where(loose))
    if count:
        evidence.note(mirror.EVENTS, "pruned", messages=count)
    return {"messages": count, "dry_run": False}
