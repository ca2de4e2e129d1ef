"""Filling the current state root with history, far faster than sending it would.

The rows are written straight into the tables, in the shape that settled mail has.
"""

import json
import time
import uuid
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from random import Random
from typing import Any

from axiowl.delivery import visible
from axiowl.model import MAILBOX, OPERATOR, Phase, Proof, Stage, State
from axiowl.registry import agents as registry
from axiowl.store import database, evidence, sql
from axiowl.store.models import Agent, Evidence, Message, Row, Text

TEAM = 12
"""This many agents are named mailboxes, `agent-0` and so on, and all the mail is theirs."""

_DAYS = 30
_BATCH = 20_000
_STAGES = (
    Stage.ACCEPTED,
    Stage.TARGET_RESOLVED,
    Stage.ROUTE_RESOLVED,
    Stage.HANDOFF_STARTED,
    Stage.WRITE_STARTED,
    Stage.WRITE_SUCCEEDED,
    Stage.IN_TRANSCRIPT,
)
_WORDS = "please review the failing migration test and tell me which branch you would merge first"


def fill(*, messages: int, agents: int = TEAM) -> None:
    """Add delivered messages, in threads over the last 30 days, to a store that has none.

    Agents beyond the team are closed Codex sessions, as discovery finds them.
    """
    random = Random(0)
    team = _add_agents(agents)
    mail = _mail(messages, team, random)
    while batch := list(islice(mail, _BATCH)):
        with database.transaction():
            _insert(message for message, _ in batch)
            _insert(text for _, text in batch)
    with database.transaction():
        facts = [json.dumps({"stage": stage, "result": "ok", "detail": ""}) for stage in _STAGES]
        database.execute(
            f"INSERT INTO {Evidence._meta.table_name} (at, event, message_seq, facts) "
            "SELECT created_at, ?, seq, value FROM message CROSS JOIN json_each(?)",
            [evidence.STAGE, json.dumps(facts)],
        )
    database.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _add_agents(count: int) -> list[Agent]:
    now = time.time()
    with database.transaction():
        team = [
            registry.add(MAILBOX, None, f"agent-{n}", named=True, source="manual", condition="open")
            for n in range(min(count, TEAM))
        ]
        for n in range(TEAM, count):
            found = {"workspace_path": f"/srv/project-{n % 50}", "last_seen_at": now - n * 60}
            registry.add("codex_cli", str(uuid.uuid4()), f"session {n}", source="stored", **found)
    return [*team, *filter(None, [registry.get(OPERATOR)])]


def _mail(count: int, team: list[Agent], random: Random) -> Iterator[tuple[Message, Text]]:
    now, words = time.time(), _WORDS.split()
    last: dict[str, Any] = {}
    for seq in range(1, count + 1):
        message_id = str(uuid.UUID(int=random.getrandbits(128), version=4))
        if not last or random.random() < 0.3:
            last, (sender, recipient) = {}, random.sample(team, 2)
        else:
            sender, recipient = recipient, sender
        at = now - _DAYS * 86400 * (1 - seq / count)
        message = sql.draft(
            Message,
            seq=seq,
            message_id=message_id,
            sender_id=sender.agent_id,
            sender_name=sender.display_name,
            actor_id=sender.agent_id,
            address=recipient.display_name,
            recipient_id=recipient.agent_id,
            recipient_name=recipient.display_name,
            provider=MAILBOX,
            session_id=recipient.session_id,
            reply_to=last.get("message_id"),
            solicited=bool(last),
            thread=last.get("thread", message_id),
            created_at=at,
            written_at=at,
            expires_at=at + 86400,
            phase=Phase.DONE,
            state=State.ACCEPTED_BY_PROVIDER,
            proof=Proof.TRANSCRIPT,
            method=MAILBOX,
        )
        body = " ".join(random.choices(words, k=random.randint(5, 60)))
        head, tail = visible.wrap(message, body, sender=sender, actor=sender, recipient=recipient)
        yield message, sql.draft(Text, seq=seq, head=head, body=body, tail=tail)
        last = message.__data__


def _insert(rows: Iterable[Row]) -> None:
    first = next(rest := iter(rows))
    columns = ", ".join(f'"{name}"' for name in first.__data__)
    slots = ", ".join("?" * len(first.__data__))
    database.connection().executemany(
        f'INSERT INTO "{first._meta.table_name}" ({columns}) VALUES ({slots})',
        (tuple(row.__data__.values()) for row in chain([first], rest)),
    )
