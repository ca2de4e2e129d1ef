"""The ways in which a message stops without having been proven delivered.

Each runs in the caller's transaction. The caller then reviews the recipient's line.
"""

from axiowl.delivery import notices
from axiowl.model import OPERATOR, Phase, Proof, Stage, State, proves
from axiowl.store import evidence, sql
from axiowl.store.models import Message


def fail(message: Message, stage: Stage, reason: str) -> None:
    """It certainly was not delivered, and never will be."""
    sql.update(
        message, phase=Phase.DONE, state=State.FAILED, reason=reason, hold=None, waiting=None
    )
    evidence.stage(message, stage, reason, ok=False)
    notices.tell_sender(message, "failed", f"was not delivered ({reason}).")


def cut_off(message: Message, detail: str) -> None:
    """Its write may or may not have happened, so the mail behind it waits."""
    reason = f"the write was cut off: {detail}"
    sql.update(message, phase=Phase.UNCERTAIN, state=State.UNKNOWN, reason=reason)
    evidence.stage(message, Stage.WRITE_CUT_OFF, detail, ok=False)
    notices.tell_sender(
        message,
        "unknown",
        f"may or may not have arrived ({reason}). It will not be sent again. Later mail waits "
        f"until the transcript settles it or the owner runs "
        f"`axiowl resolve {message.short_id} abandon`.",
    )


def give_up(message: Message, stage: Stage, *, withdrawn: bool = False) -> None:
    """Expire or abandon it. Only what was never written, or was taken back, has failed."""
    if message.phase in (Phase.DONE, Phase.LINGERING):
        return
    is_lost_notice = message.notice and stage == Stage.EXPIRED and message.recipient_id != OPERATOR
    if message.phase == Phase.QUEUED and is_lost_notice:
        notices.pass_to_operator(message)
    elif message.phase == Phase.QUEUED:
        why = message.hold or message.waiting
        fail(
            message, stage, f"{stage} before any write" + (f", while waiting: {why}" if why else "")
        )
    elif proves(message.proof, Proof.TRANSCRIPT):
        sql.update(message, phase=Phase.LINGERING)
    elif withdrawn:
        fail(message, stage, f"{stage}, and withdrawn from the harness unread")
    else:
        reason = f"{stage} with no proof that it arrived; it still may"
        sql.update(message, phase=Phase.LINGERING, state=State.UNKNOWN, reason=reason, waiting=None)
        evidence.stage(message, stage, reason, ok=False)
        notices.tell_sender(message, stage, f"was {reason}. It will not be sent again.")
