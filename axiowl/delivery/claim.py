"""The claim: the one step from queued to written, whoever does the writing."""

import json
import os
import time
from collections.abc import Sequence

from axiowl import settings
from axiowl.delivery import endings, holds, hops, line, proof
from axiowl.errors import AxiOwlError
from axiowl.model import Json, Phase, Stage
from axiowl.providers.edge import Letter, Report
from axiowl.registry import agents
from axiowl.store import evidence, messages, sql
from axiowl.store.database import transaction
from axiowl.store.models import Agent, Message


def take(message: Message, recipient: Agent, method: str, mark: Json | None = None) -> bool:
    """Claim a message for its one write, in the caller's transaction, in which both were read."""
    if message.phase != Phase.QUEUED or message.hold or message.recipient_id != recipient.agent_id:
        return False
    now = time.time()
    if message.expires_at <= now:
        endings.give_up(message, Stage.EXPIRED)
        line.advance(recipient)
        return False
    if holds.own_hold(message, recipient):
        line.review(recipient)
        return False
    sql.update(
        message,
        phase=Phase.WRITING,
        method=method,
        mark=json.dumps(mark or {}),
        waiting=None,
        written_at=now,
        claim_owner=os.getpid(),
        claim_deadline=now + settings.current().write_timeout,
    )
    evidence.stage(message, Stage.WRITE_STARTED, method)
    sql.update(recipient, stall=None, stall_detail=None)
    if not (message.notice or recipient.is_mailbox):
        if recipient.hop_received and hops.was_prompted(recipient, above=message.hop + 1):
            hops.start_again(recipient)
        hops.count_received(message, recipient, now)
    return True


def letter_of(message: Message) -> Letter:
    text = messages.text_of(message).visible
    return Letter(message.message_id, text, message.sender_id, message.sender_name)


def check_size(message: Message, limit: int | None) -> None:
    if limit and (size := len(letter_of(message).text.encode())) > limit:
        raise AxiOwlError(
            f"with its header it is {size} bytes, and {message.provider} takes at most {limit}",
            "Put the text in a file and send the path.",
        )


def fail_unwritten(message: Message, recipient: Agent, reason: str) -> None:
    with transaction():
        message = messages.reread(message)
        if message.phase == Phase.QUEUED:
            endings.fail(message, Stage.WRITE_FAILED, reason)
            record_result(message)
            line.advance(agents.reread(recipient))


def settle(message: Message, reports: Sequence[Report], mark: Json | None = None) -> Message:
    """Record what was seen, and let the line move if that frees or blocks it."""
    with transaction():
        message = messages.reread(message)
        before = message.phase
        if mark is not None:
            sql.update(message, mark=json.dumps(mark))
        proof.record(message, reports)
        if message.phase != before and (recipient := agents.get(message.recipient_id)):
            if Phase.UNCERTAIN in (before, message.phase):
                line.review(recipient)
            elif before == Phase.WRITING:
                line.advance(recipient)
    return message


def record_result(message: Message) -> None:
    evidence.event(
        "delivery_worker_delivery_result",
        message,
        provider=message.provider,
        method=f"delivery_worker:{message.method or 'none'}",
        state=message.state,
        evidence=message.proof,
        error=None if message.phase == Phase.WATCHING else message.reason,
    )
