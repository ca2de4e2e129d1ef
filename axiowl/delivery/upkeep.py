"""What must happen to mail as time passes: proof, expiry, dead claims and silent recipients."""

import json
import logging
import os
import time
from collections.abc import Callable, Sequence

from axiowl.delivery import claim, endings, line
from axiowl.model import FETCH, Json, Phase, Proof, Stage, proves
from axiowl.providers.edge import Report, Seen
from axiowl.registry import agents, homes
from axiowl.store import messages, sql
from axiowl.store.database import transaction
from axiowl.store.models import Agent, Message

WATCHED = (Phase.UNCERTAIN, Phase.WATCHING, Phase.LINGERING)
# How long past its expiry a message stays in each phase.
_GRACE = {
    Phase.QUEUED: 0.0,
    Phase.TRANSIT: 0.0,
    Phase.RELAYED: 30.0,  # for the node's own verdict to arrive
    Phase.LINGERING: 7 * 86400.0,  # for late proof
}
_BATCH = 500

_log = logging.getLogger(__name__)
_expired = sql.Prepared(
    lambda phase, now: (
        Message.select().where(Message.phase == phase, Message.expires_at <= now).limit(_BATCH)
    )
)
_claims = sql.Prepared(lambda: Message.select().where(Message.phase == Phase.WRITING))


def is_due() -> bool:
    """Whether a sweep has anything to look at."""
    now = time.time()
    overdue = (_expired.tuples(phase, now - grace) for phase, grace in _GRACE.items())
    return any(overdue) or bool(_claims.tuples())


def expire_unwritten() -> None:
    """Expire what needs no word with a harness."""
    for phase, grace in _GRACE.items():
        while _expired.tuples(phase, moment := time.time() - grace):
            with transaction():
                mail = sorted(_expired.all(phase, moment), key=lambda message: message.seq)
                held = [message for message in mail if message.hold]
                for message in mail:
                    if phase == Phase.LINGERING:
                        sql.update(message, phase=Phase.DONE)
                    else:
                        endings.give_up(message, Stage.EXPIRED)
                line.review_lines_of(held)


def cut_off_dead_claims(is_at_work: Callable[[str], bool]) -> None:
    """Only the one worker keeps a claim open; `is_at_work` says if it is busy with a recipient."""
    for message in _claims.all():
        if message.claim_owner != os.getpid():
            why = "the worker stopped during it"
        elif not is_at_work(message.recipient_id or ""):
            why = "its result could not be recorded"
        elif (message.claim_deadline or 0) < time.time():
            why = "the harness did not answer in time (write_timeout)"
        else:
            continue
        # The transcript may know already, which spares everybody the alarm.
        seen = observe(message, messages.mark_of(message))
        claim.settle(message, [*seen, Report(Seen.CUT_OFF, why)])


def observe(message: Message, mark: Json) -> Sequence[Report]:
    """Ask the edge about a written message. `mark` advances only if it answers."""
    recipient = agents.get(message.recipient_id)
    if recipient is None or recipient.is_remote or message.method == FETCH:
        return ()
    edge, target = homes.reach(recipient)
    trial = json.loads(json.dumps(mark))
    try:
        reports = edge.observe(target, claim.letter_of(message), trial)
    except Exception as error:  # a locked or half-written transcript; the next look may do better
        _log.warning("cannot read the proof of %s: %r", message.message_id, error)
        return ()
    mark.clear()
    mark.update(trial)
    return reports


def can_give_up(message: Message) -> bool:
    settled = message.phase in (Phase.DONE, Phase.LINGERING)
    return not settled and not proves(message.proof, Proof.TRANSCRIPT)


def give_up(message: Message, stage: Stage) -> Message:
    """Expire or abandon a message, first taking it back from its harness where that is possible."""
    recipient, withdrawn = agents.get(message.recipient_id), False
    if recipient and message.phase in (Phase.UNCERTAIN, Phase.WATCHING):
        mark = messages.mark_of(message)
        message = claim.settle(message, observe(message, mark))
        if can_give_up(message):
            withdrawn = _withdraw(message, recipient, mark)
    with transaction():
        message = messages.reread(message)
        was_in_the_way = message.hold or message.phase in (Phase.UNCERTAIN, Phase.WRITING)
        endings.give_up(message, stage, withdrawn=withdrawn)
        if was_in_the_way:
            line.review_lines_of([message])
    return message


def _withdraw(message: Message, recipient: Agent, mark: Json) -> bool:
    edge, target = homes.reach(recipient)
    try:
        return edge.withdraw(target, claim.letter_of(message), mark)
    except Exception as error:  # then it is not known to be withdrawn
        _log.warning("cannot withdraw %s: %r", message.message_id, error)
        return False
