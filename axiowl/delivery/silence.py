"""Telling senders about a silence that no transcript row will ever end."""

import time

from peewee import ModelSelect

from axiowl import settings
from axiowl.delivery import notices, proof
from axiowl.model import FETCH, Condition, Phase, Proof, State, Waiting, proves
from axiowl.store import messages, sql
from axiowl.store.database import transaction
from axiowl.store.models import Agent, Message

_BRIEF = 5.0  # a hold, closing or pause that is shorter than this is nobody's business


def _questions(*phases: Phase) -> "ModelSelect[Message]":
    return Message.select().where(
        Message.phase.in_(phases),
        Message.expect_reply + 0 == 1,
        Message.unanswered.is_null(),
        Message.proof != Proof.REPLY,
        (Message.phase != Phase.LINGERING) | (Message.state != State.UNKNOWN),  # told already
    )


_owing = sql.Prepared(
    lambda: _questions(Phase.WATCHING, Phase.LINGERING).select(Message.recipient_id)
)
_questions_to = sql.Prepared(
    lambda to: _questions(Phase.QUEUED, Phase.WATCHING, Phase.LINGERING).where(
        Message.recipient_id == to
    )
)


def recipients_owing_a_reply() -> list[str]:
    return [recipient_id for (recipient_id,) in _owing.tuples()]


def report_unanswered(recipient: Agent) -> None:
    """Tell those who expect a reply that the recipient is stuck at an approval, or has gone."""
    if any(_why_silent(m, recipient) for m in _questions_to.all(recipient.agent_id)):
        with transaction():
            for message in _questions_to.all(recipient.agent_id):
                if why := _why_silent(message, recipient):
                    proof.unanswered(message, why)


def _why_silent(message: Message, recipient: Agent) -> str | None:
    began = max(message.written_at or message.created_at, recipient.condition_since or 0)
    lasted, patience = time.time() - began, settings.current().blocked_notice_after
    if recipient.condition == Condition.BLOCKED and lasted >= patience:
        return f"it has been blocked at an approval for {settings.format_duration(patience)}"
    fetched = message.method == FETCH
    if lasted < _BRIEF or not (fetched or proves(message.proof, Proof.TRANSCRIPT)):
        return None  # what has not been read may yet be, when the session reopens
    if recipient.condition in (Condition.CLOSED, Condition.BINDING_CONFLICT):
        return "its session closed before the turn ended"
    if fetched and recipient.condition == Condition.IDLE:
        return "its turn ended without a reply"
    return None


def report_long_hold(message: Message) -> None:
    """Tell the sender of a harness's hold, once it is plainly not a passing one."""
    lasted = time.time() - (message.waiting_since or time.time())
    if message.waiting == Waiting.PROVIDER_HOLD and lasted > _BRIEF:
        with transaction():
            message = messages.reread(message)
            sql.update(message, waiting_since=None)  # so that it is not looked at again
            what = f"is held by the recipient's harness ({message.reason}); its user must act."
            notices.tell_sender(message, Waiting.PROVIDER_HOLD, what)
