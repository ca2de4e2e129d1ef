"""`doctor --probe`: one harmless message, followed through each level of proof."""

import time
from collections.abc import Iterator

from axiowl.delivery import advice, receipts
from axiowl.delivery.waiting import Wait
from axiowl.model import OPERATOR, Phase, Proof, Stage, State, proves
from axiowl.providers.integration import Finding, Severity
from axiowl.routing import identity, send
from axiowl.store import evidence, messages
from axiowl.store.models import Message
from axiowl.team import stuck_mail

BODY = (
    "This only tests delivery (`axiowl doctor --probe`). Reply with the word ok; do nothing else."
)
_STAGES = {
    Proof.PROVIDER: Stage.WRITE_SUCCEEDED,
    Proof.TRANSCRIPT: Stage.IN_TRANSCRIPT,
    Proof.TURN: Stage.TURN_ENDED,
    Proof.ACK: Stage.ACKNOWLEDGED,
    Proof.REPLY: Stage.REPLIED,
}


def probe(target: str, timeout: float) -> Iterator[Finding]:
    """Findings as they happen. A probe that was never written is withdrawn, not left to arrive."""
    message = send.send(send.Request(target, BODY, claimed=OPERATOR, host=identity.of_shell()))
    said: set[str] = set()
    try:
        yield Finding(Severity.OK, f"sent {message.short_id} to {message.recipient_id}")
        with Wait(message, Proof.TURN, timeout, None) as waiting:
            for pause in waiting.pauses():
                message = messages.reread(message)
                yield from _news(message, said)
                if message.phase == Phase.DONE and not message.unread:
                    break
                time.sleep(pause)
        message = messages.reread(message)
        yield from _news(message, said)
        yield from _shortfall(message)
    finally:
        if messages.reread(message).phase == Phase.QUEUED:
            stuck_mail.abandon(message.message_id)
    with Wait(message, Proof.REPLY, 0, None) as waiting:
        waiting.result()  # takes the reply, which would lie unread in the inbox


def _news(message: Message, said: set[str]) -> Iterator[Finding]:
    stages = {stage["stage"] for stage in evidence.timeline(message) if stage["result"] == "ok"}
    for level, stage in _STAGES.items():
        if level not in said and (stage in stages or message.proof == level):
            said.add(level)
            seconds = time.time() - message.created_at
            what = f"proof {level} by {seconds:.1f} s: {advice.PROOFS[level][0]}"
            yield Finding(Severity.OK, what)
    waiting = receipts.waiting_of(message)[0]
    if waiting and waiting not in said:
        said.add(waiting)
        fix = advice.step_while_waiting(message, waiting, message.recipient_id or "")
        yield Finding(Severity.NOTE, f"waiting ({waiting}): {advice.meaning(waiting)}", fix)


def _shortfall(message: Message) -> Iterator[Finding]:
    status = f"`axiowl status {message.short_id}` gives the timeline and the cause."
    if message.phase == Phase.QUEUED:
        yield Finding(Severity.PROBLEM, "it could not be written in time, and is withdrawn", status)
    elif message.state == State.FAILED or not proves(message.proof, Proof.TRANSCRIPT):
        what = f"it was not seen to arrive: state {message.state}, proof {message.proof}"
        yield Finding(Severity.PROBLEM, what, status)
    elif message.proof != Proof.REPLY:
        fix = "If the session tried to reply, restart it so that it has AxiOwl's tools."
        yield Finding(Severity.NOTE, "it arrived, but no reply proves the way back", fix)
    if message.state == State.DEGRADED:
        yield Finding(Severity.NOTE, "the delivery was degraded", status)
