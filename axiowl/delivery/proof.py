"""What an observation means for a message. Runs in the caller's transaction."""

import time
from collections.abc import Sequence

from axiowl.delivery import endings, notices
from axiowl.model import Phase, Proof, Stage, State, Waiting, proves
from axiowl.providers.edge import Report, Seen
from axiowl.store import evidence, sql
from axiowl.store.models import Message

_IN_DOUBT = (Phase.WRITING, Phase.UNCERTAIN)

_written_back = sql.Prepared(
    lambda writer, reader, after: (
        Message.select(Message.seq)
        .where(Message.actor_id == writer, Message.seq > after)
        .where(Message.recipient_id.concat("") == reader, Message.state != State.FAILED)
        .limit(1)
    )
)


def record(message: Message, reports: Sequence[Report]) -> None:
    kinds = [report.seen for report in reports if report.seen in (Seen.ACCEPTED, Seen.HELD)]
    still_held = kinds[-1:] == [Seen.HELD]
    for seen, detail, last_words in reports:
        if seen is Seen.DEGRADED:
            degrade(message, detail)
        elif seen in (Seen.TURN_ENDED, Seen.TURN_FAILED):
            _turn_ended(message, detail, last_words, failed=seen is Seen.TURN_FAILED)
        elif proves(message.proof, Proof.TRANSCRIPT) and seen is not Seen.IN_TRANSCRIPT:
            _settle(message)  # nothing weaker can undo what is proven
        elif seen is Seen.IN_TRANSCRIPT:
            in_transcript(message, detail)
        elif message.state == State.FAILED:
            continue
        elif seen is Seen.ACCEPTED:
            accepted(message, detail)
            if message.waiting == Waiting.PROVIDER_HOLD and not still_held:
                sql.update(message, waiting=None)
                evidence.stage(message, Stage.PROVIDER_RELEASED, detail)
        elif seen is Seen.HELD:
            _held(message, detail)
        elif seen is Seen.UNVERIFIED:
            _unverified(message, detail)
        elif seen is Seen.REFUSED:
            endings.fail(message, Stage.WRITE_FAILED, f"refused: {detail}")
        elif seen is Seen.MISDELIVERED:
            _misdelivered(message, detail)
        elif message.phase == Phase.WRITING:
            endings.cut_off(message, detail)


def _settle(message: Message) -> None:
    if message.phase in _IN_DOUBT:
        sql.update(message, phase=Phase.WATCHING)


def rise(message: Message, level: Proof) -> None:
    _settle(message)
    state = State.DEGRADED if message.degraded else State.ACCEPTED_BY_PROVIDER
    proof = message.proof if proves(message.proof, level) else level
    sql.update(message, proof=proof, state=state, reason=message.degraded)
    if proves(proof, Proof.TRANSCRIPT):
        sql.update(message, waiting=None)


def accepted(message: Message, detail: str) -> None:
    if message.proof == Proof.NONE:
        rise(message, Proof.PROVIDER)
        evidence.stage(message, Stage.WRITE_SUCCEEDED, detail or f"by {message.method}")


def in_transcript(message: Message, detail: str) -> None:
    # A reply can overtake the watcher, so the proof level does not say if this is news.
    if proves(message.proof, Proof.TRANSCRIPT) and _has(message, Stage.IN_TRANSCRIPT):
        return
    accepted(message, "the transcript shows it")
    rise(message, Proof.TRANSCRIPT)
    evidence.stage(message, Stage.IN_TRANSCRIPT, detail)


def _has(message: Message, stage: Stage) -> bool:
    return any(row["stage"] == stage for row in evidence.timeline(message))


def degrade(message: Message, detail: str) -> None:
    if detail not in (message.degraded or ""):
        sql.update(message, degraded="; ".join(filter(None, [message.degraded, detail])))
        evidence.stage(message, Stage.DEGRADED, detail)
        if message.state in (State.ACCEPTED_BY_PROVIDER, State.DEGRADED):
            rise(message, Proof.PROVIDER)


def _unverified(message: Message, detail: str) -> None:
    if message.phase in _IN_DOUBT:
        reason = "written, and not yet seen in the transcript"
        sql.update(message, phase=Phase.WATCHING, state=State.UNKNOWN, reason=reason)
        evidence.stage(message, Stage.WRITE_UNVERIFIED, detail or reason)


def _held(message: Message, detail: str) -> None:
    _unverified(message, "")
    if message.waiting != Waiting.PROVIDER_HOLD:
        reason = message.degraded or detail or None
        sql.update(message, waiting=Waiting.PROVIDER_HOLD, waiting_since=time.time(), reason=reason)
        evidence.stage(message, Stage.PROVIDER_HELD, detail)


def _misdelivered(message: Message, detail: str) -> None:
    if message.phase != Phase.DONE:
        reason = f"the harness put it in another session: {detail}"
        sql.update(message, phase=Phase.DONE, state=State.UNKNOWN, reason=reason, waiting=None)
        evidence.stage(message, Stage.MISDELIVERED, detail, ok=False)
        notices.tell_sender(message, Stage.MISDELIVERED, f"went astray: {reason}.")


def _turn_ended(message: Message, detail: str, last_words: str, *, failed: bool) -> None:
    if message.phase == Phase.DONE and proves(message.proof, Proof.TURN):
        return
    in_transcript(message, "")
    rise(message, Proof.TURN)
    sql.update(message, phase=Phase.DONE)
    evidence.stage(message, Stage.TURN_ENDED, detail, ok=not failed)
    why = f"its turn failed ({detail})" if failed else "its turn ended without a reply"
    unanswered(message, why, last_words)


def awaits_reply(message: Message) -> bool:
    return bool(message.expect_reply) and message.proof != Proof.REPLY and not message.unanswered


def unanswered(message: Message, why: str, last_words: str = "") -> None:
    """The reply that was asked for is not coming, or not soon."""
    if not awaits_reply(message):
        return
    wrote_back = _written_back.scalar(message.recipient_id, message.sender_id, message.seq)
    if wrote_back:
        why += "; it did send a later message, without reply_to"
    sql.update(message, unanswered=why)
    evidence.stage(message, Stage.UNANSWERED, why, ok=False)
    notices.tell_sender(message, Stage.UNANSWERED, f"has no answer: {why}.", last_words)


def answers(reply: Message, original: Message) -> bool:
    """Whether `reply` goes from the original's recipient back to its sender."""
    if reply.origin_node:  # only the node that delivered it knows to whom
        is_recipient = bool(reply.solicited) and reply.origin_node == original.node_id
    else:  # a mere claim to be the recipient cannot be the only evidence of delivery
        is_known = bool(reply.vouched) or original.proof != Proof.NONE
        is_recipient = is_known and reply.actor_id == original.recipient_id
    return (
        is_recipient
        and reply.recipient_id == original.sender_id
        and original.phase != Phase.QUEUED
        and original.state != State.FAILED
    )


def replied(original: Message, reply: Message) -> None:
    claimed = "" if reply.vouched else " (sender claimed with --from)"
    confirm(original, Proof.REPLY, Stage.REPLIED, f"by {reply.message_id}{claimed}")


def confirm(message: Message, level: Proof, stage: Stage, detail: str) -> None:
    """The recipient itself has shown that it has the message."""
    if not message.node_id:
        accepted(message, "the recipient has it")
    rise(message, level)
    sql.update(message, unread=False)
    evidence.stage(message, stage, detail)
