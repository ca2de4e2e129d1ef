"""Waiting for a message to reach a proof level, one quick look at a time."""

import time
from collections.abc import Iterator
from contextlib import suppress
from enum import StrEnum
from typing import Self

from axiowl.delivery import posting, pull, receipts
from axiowl.errors import StoreError
from axiowl.model import Json, Phase, Proof, State, proves
from axiowl.registry import agents
from axiowl.store import messages, sql
from axiowl.store.database import transaction
from axiowl.store.models import Agent, Message

_LEASE = 6.0  # how long a wait that was killed can keep a reply from the worker


class Outcome(StrEnum):
    REACHED = "reached"
    FAILED = "failed"
    UNANSWERED = "unanswered"
    TIMED_OUT = "timed_out"


class Wait:
    """Sleep for each of `pauses()`, then take `result()`. The caller decides how to sleep.

    `reader` is the session that waits, if one does: it takes the reply in the worker's stead.
    """

    def __init__(
        self, message: Message, level: Proof, timeout: float, reader: Agent | None
    ) -> None:
        self._message, self._level, self._timeout = message, level, timeout
        self._outcome = Outcome.TIMED_OUT
        sender = agents.get(message.sender_id)
        is_its_own = reader is None or reader.agent_id in (message.sender_id, message.actor_id)
        may_take = sender and (sender.is_mailbox or (reader and reader.agent_id == sender.agent_id))
        self._reader = reader
        self._taker = sender if is_its_own and may_take and level == Proof.REPLY else None
        self._leased_until = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._leased_until:
            with suppress(StoreError):  # the lease runs out by itself
                self._lease(0.0)

    def pauses(self) -> Iterator[float]:
        started = revived = time.monotonic()
        posting.revive_worker()
        while (outcome := self._look()) is None:
            now = time.monotonic()
            if now - started >= self._timeout:
                return
            if now - revived > 1:
                revived = now
                posting.revive_worker()
            if (
                self._taker
                and not self._taker.is_mailbox
                and self._leased_until - time.time() < _LEASE / 2
            ):
                self._lease(time.time() + _LEASE)
            yield min(0.1, 0.002 + (now - started) / 20)
        self._outcome = outcome

    def _lease(self, until: float) -> None:
        with transaction():
            sql.update(messages.reread(self._message), awaited_until=until)
        self._leased_until = until

    def _look(self) -> Outcome | None:
        message = self._message = messages.reread(self._message)
        if message.state == State.FAILED:
            return Outcome.FAILED
        if proves(message.proof, self._level):
            return Outcome.REACHED
        if message.state == State.UNKNOWN and message.phase in (Phase.LINGERING, Phase.DONE):
            return Outcome.FAILED
        return Outcome.UNANSWERED if self._level == Proof.REPLY and message.unanswered else None

    def result(self) -> Json:
        """The status, with `outcome` and any `reply`. A session reads that only by taking it."""
        shown: Json = receipts.status(self._message, self._reader) | {
            "outcome": self._outcome,
            "waited_for": self._level,
        }
        reply = receipts.first_reply(self._message) if self._level == Proof.REPLY else None
        if reply:
            taken = False
            if self._taker:
                reply, taken = pull.fetch(reply, self._taker)
            shown["reply"] = receipts.row(reply)
            if self._reader and not taken:
                shown["reply"]["body"] = None
                shown["note"] = (
                    f"The reply is held: {shown['reply']['reason']}."
                    if reply.hold
                    else "The reply goes to its recipient's session, which gets it as a message."
                )
        return shown
