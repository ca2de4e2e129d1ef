"""Following written messages until their turn ends."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from axiowl.delivery import claim, silence, upkeep
from axiowl.model import Json, Phase, Stage
from axiowl.providers.edge import Report
from axiowl.store import messages, sql
from axiowl.store.models import Message

from .lanes import Lanes

_QUICKEST = 0.05  # any sooner would only compete with the harness as it wakes
_SLOWEST, _SLOWEST_LINGERING = 1.0, 60.0

_watched = sql.Prepared(
    lambda: Message.select(Message.seq, Message.recipient_id, Message.phase).where(
        Message.phase.in_(upkeep.WATCHED), Message.node_id.is_null()
    )
)


@dataclass
class _Watch:
    message: Message
    due: float
    changed_at: float = field(default_factory=time.monotonic)
    stored_mark: str | None = None
    mark: Json = field(default_factory=dict)  # runs ahead of the stored one
    last_seen: Sequence[Report] = ()


class ProofWatch:
    def __init__(self, lanes: Lanes) -> None:
        self._lanes = lanes
        self._watches: dict[int, _Watch] = {}
        self._starting = True

    def reload(self) -> None:
        first_look = time.monotonic() + (0 if self._starting else _QUICKEST)
        known, self._starting = self._watches, False
        self._watches = {m.seq: known.get(m.seq) or _Watch(m, first_look) for m in _watched.all()}

    def tick(self) -> float | None:
        """Start the looks that are due, and say in how long the next one is."""
        now = time.monotonic()
        due: dict[str | None, list[_Watch]] = {}
        for watch in self._watches.values():
            lane = watch.message.recipient_id
            if watch.due <= now and not self._lanes.is_busy(("proof", lane)):
                watch.due = now + self._pause(watch, now)
                due.setdefault(lane, []).append(watch)
        for lane, watches in due.items():
            self._lanes.run(("proof", lane), partial(self._look_at, watches))
        soonest = min((watch.due for watch in self._watches.values()), default=None)
        return None if soonest is None else max(_QUICKEST, soonest - now)

    @staticmethod
    def _pause(watch: _Watch, now: float) -> float:
        """News follows news, so look often at first and less as nothing happens."""
        lingering = watch.message.phase == Phase.LINGERING
        slowest = _SLOWEST_LINGERING if lingering else _SLOWEST
        return min(slowest, _QUICKEST + (now - watch.changed_at) / 10)

    def _look_at(self, watches: list[_Watch]) -> None:
        for watch in watches:
            message = watch.message = messages.reread(watch.message)
            if message.phase not in upkeep.WATCHED:
                continue
            if message.mark != watch.stored_mark:
                watch.stored_mark, watch.mark = message.mark, messages.mark_of(message)
            mark = dict(watch.mark)
            seen = upkeep.observe(message, mark)
            if seen and seen != watch.last_seen:
                still_writing = message.claim_owner == os.getpid()  # then the mark is the writer's
                message = claim.settle(message, seen, None if still_writing else mark)
                watch.stored_mark, watch.last_seen = message.mark, seen
                watch.changed_at, watch.due = time.monotonic(), 0.0
            watch.mark = mark  # only now: had the record failed, those rows must be read again
            silence.report_long_hold(message)
            if message.phase != Phase.LINGERING and message.expires_at <= time.time():
                upkeep.give_up(message, Stage.EXPIRED)
