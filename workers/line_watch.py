"""Watching recipients whose mail waits, so that it goes when its reason clears."""

import time
from dataclasses import dataclass, field
from functools import partial

from axiowl import settings
from axiowl.delivery import line, silence, survey
from axiowl.model import Phase, Waiting
from axiowl.registry import agents
from axiowl.store import sql
from axiowl.store.database import transaction
from axiowl.store.models import Message

from .lanes import Lanes

_PAUSE, _LONGEST_PAUSE = 0.5, 5.0
_SLOW = 2.0

_next_with_mail = sql.Prepared(
    lambda after: (
        Message.select(Message.recipient_id)
        .where(Message.phase == Phase.QUEUED, Message.recipient_id > after)
        .order_by(Message.recipient_id)
        .limit(1)
    )
)


@dataclass
class _Line:
    due: float
    pause: float = _PAUSE
    head: int | None = None  # the message that the last look asked a task for
    head_since: float = field(default_factory=time.monotonic)
    reviewed_for: object = None


class LineWatch:
    """It also replaces any task that was lost, since huey deletes a task before running it."""

    def __init__(self, lanes: Lanes, writes: Lanes) -> None:
        self._lanes, self._writes = lanes, writes
        self._lines: dict[str, _Line] = {}
        self._starting = True

    def reload(self) -> None:
        watched = silence.recipients_owing_a_reply()
        after = ""
        while after := _next_with_mail.scalar(after):  # skips along the index, however long a line
            watched.append(after)
        first_look = time.monotonic() + (0 if self._starting else _PAUSE)  # a task is on its way
        self._lines = {key: self._lines.get(key) or _Line(first_look) for key in watched}
        self._starting = False

    def tick(self) -> float | None:
        now = time.monotonic()
        for recipient_id, watched in self._lines.items():
            if watched.due <= now and not self._lanes.is_busy(recipient_id):
                watched.due = now + watched.pause
                look = self._explain_delay if self._writes.is_busy(recipient_id) else self._look_at
                self._lanes.run(recipient_id, partial(look, recipient_id, watched))
        return _PAUSE / 2 if self._lines else None

    def _explain_delay(self, recipient_id: str, watched: _Line) -> None:
        recipient = agents.get(recipient_id)
        head = line.head(recipient) if recipient else None
        if head is None or head.seq != watched.head:
            watched.head, watched.head_since = head.seq if head else None, time.monotonic()
        elif recipient and not recipient.stall and time.monotonic() - watched.head_since > _SLOW:
            survey.stall(recipient, Waiting.SESSION_NOT_READY, "the harness is slow to take mail")

    def _look_at(self, recipient_id: str, watched: _Line) -> None:
        if (recipient := agents.get(recipient_id)) is None:
            return
        clear = True
        if recipient.is_local_session:
            recipient, presence = survey.look(recipient)
            silence.report_unanswered(recipient)
            clear = survey.is_clear(recipient, presence)
        # Holds depend on these two, which change with no command of ours.
        if watched.reviewed_for != (basis := (recipient.bypassed, settings.current())):
            with transaction():
                line.review(agents.reread(recipient))
            watched.reviewed_for = basis
        head = line.head(recipient) if clear and not recipient.is_remote else None
        if head:
            with transaction():
                line.advance(recipient)
        # A route that keeps saying "not now" is asked less and less often.
        stuck = head is not None and head.seq == watched.head
        watched.pause = min(watched.pause * 1.3, _LONGEST_PAUSE) if stuck else _PAUSE
        watched.head = head.seq if head else None
