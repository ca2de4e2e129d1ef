"""Storing a routed message, and getting a worker to see it."""

import time
from contextlib import suppress

from axiowl.delivery import line, notices, proof, visible
from axiowl.errors import StoreError
from axiowl.model import Phase, Stage
from axiowl.store import evidence, messages, peek, sql
from axiowl.store.database import transaction
from axiowl.store.models import Agent, Message, Text
from axiowl.system import worker


def post(message: Message, body: str, *, sender: Agent, actor: Agent, recipient: Agent) -> None:
    """Store the message, its evidence and its task in the caller's transaction."""
    original = messages.get(message.reply_to) if message.reply_to else None
    message.solicited = original is not None and proof.answers(message, original)
    if original:
        message.thread = original.thread
        if message.solicited and original.awaited_until > time.time():
            message.not_before = min(
                original.awaited_until, time.time() + notices.LONGEST_GATHERING
            )
    sql.insert(message)
    head = tail = ""
    if not recipient.is_remote:  # otherwise its own machine does the wrapping
        head, tail = visible.wrap(message, body, sender=sender, actor=actor, recipient=recipient)
    sql.insert(sql.draft(Text, seq=message.seq, head=head, tail=tail, body=body))
    evidence.stage(message, Stage.ACCEPTED, f"from {sender.label}")
    evidence.stage(message, Stage.TARGET_RESOLVED, f"{recipient.label} ({recipient.agent_id})")
    evidence.stage(message, Stage.ROUTE_RESOLVED, f"{recipient.provider} {recipient.session_id}")
    evidence.stage(message, Stage.HANDOFF_STARTED, "in the worker's queue")
    evidence.event("message_accepted_by_axiowl", message, provider=recipient.provider)
    evidence.event("delivery_handoff_started", message)
    if original and message.solicited:
        was_uncertain = original.phase == Phase.UNCERTAIN
        proof.replied(original, message)
        if was_uncertain:
            line.review(actor)
    line.join(message, recipient)


def summon_worker(message: Message) -> None:
    """Start the worker if there is none. The message is stored, so nothing here fails the send."""
    try:
        worker.ensure_running()
    except OSError as error:
        with suppress(StoreError), transaction():
            evidence.stage(message, Stage.HANDOFF_FAILED, str(error), ok=False)
            evidence.event("delivery_handoff_failed", message, error=str(error))


def revive_worker() -> None:
    """Start the worker if mail waits and there is none."""
    with suppress(OSError):  # the mail goes on showing `worker_unavailable`
        if not worker.is_running() and peek.mail_waits():
            worker.ensure_running()
