"""Keeping under the limits past which Claude Code drops messages.

It takes a burst of 30 from one address and then one every two seconds, and it lets 50 stand
unread. We stay a little under each, and mail waits in our own queue meanwhile.
"""

import re
import time
from collections import deque
from pathlib import Path

from axiowl.providers.plumbing import jsonl
from axiowl.providers.plumbing.fields import text_at, time_at

BURST = 29
INTERVAL = 2.02
MAX_UNREAD = 45

clock = time.monotonic  # what `now` is read from

_MOST_OWED = (BURST - 1) * INTERVAL + 1e-4  # the sum of the intervals has rounding errors
_TRANSCRIPT_LAG = 3
_SENDER = re.compile(r'<cross-session-message from="uds:([^"]*)"')
_QUEUE = b'"queue-operation"'


class Pace:
    """What we have written to one process. A new worker learns it from the transcript."""

    def __init__(self, transcript: Path | None, now: float) -> None:
        self._refilled_at: dict[str, float] = {}  # by address: when its whole burst is back
        self._written: deque[float] = deque(maxlen=MAX_UNREAD)
        self._unread_at_most = MAX_UNREAD
        if transcript and transcript.stat().st_mtime > time.time() - BURST * INTERVAL:
            for row in reversed(list(jsonl.rows_backwards(transcript, _QUEUE, limit=1 << 20))):
                sender = _SENDER.match(text_at(row, "content"))
                if sender and row.get("operation") == "enqueue":
                    self._spend(sender[1], now - max(time.time() - time_at(row, "timestamp"), 0))

    def wrote(self, address: str, now: float) -> None:
        self._spend(address, now)
        self._written.append(now)
        self._unread_at_most += 1

    def _spend(self, address: str, at: float) -> None:
        owing = {known: when for known, when in self._refilled_at.items() if when > at}
        self._refilled_at = owing | {address: owing.get(address, at) + INTERVAL}

    def reason_to_wait(self, transcript: Path | None, now: float, *, idle: bool) -> str:
        """Empty if a message from any sender would be taken now."""
        if max(self._refilled_at.values(), default=now) - now > _MOST_OWED:
            return "after a burst, Claude Code takes one message every two seconds"
        if self._unread_at_most >= MAX_UNREAD:
            unrecorded = sum(at > now - _TRANSCRIPT_LAG for at in tuple(self._written))
            self._unread_at_most = unrecorded + (0 if idle else _unread(transcript))
        if self._unread_at_most >= MAX_UNREAD:
            return "Claude Code has as many unread messages as it will queue"
        return ""


def _unread(transcript: Path | None) -> int:
    """The session takes all its waiting messages at once, so count those that came since."""
    count = 0
    for row in jsonl.rows_backwards(transcript, _QUEUE, limit=16 << 20) if transcript else ():
        if row.get("operation") == "enqueue":
            count += 1
        elif row.get("type") == "queue-operation":
            break
    return count
