"""Threads for work that may block: one job at a time in each lane, and no lane behind another."""

import logging
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor, wait

_log = logging.getLogger(__name__)
_MOST_THREADS = 512  # they are started only as lanes need them


class Lanes:
    def __init__(self, name: str, linger: float = 0.0) -> None:
        """`run` waits up to `linger` seconds for its job, so that quick ones share a thread."""
        self._linger = linger
        self._pool = ThreadPoolExecutor(_MOST_THREADS, thread_name_prefix=name)
        self._changed = threading.Condition()
        self._next: dict[Hashable, Callable[[], None] | None] = {}  # has each busy lane

    def run(self, lane: Hashable, job: Callable[[], None]) -> None:
        """Run `job` now, or when the lane is free. Only the latest job waits."""
        with self._changed:
            was_busy = lane in self._next
            self._next[lane] = job if was_busy else None
        if not was_busy:
            started = self._pool.submit(self._work, lane, job)
            if self._linger:
                wait([started], self._linger)

    def is_busy(self, lane: Hashable) -> bool:
        return lane in self._next

    def drain(self, timeout: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._next, timeout)

    def _work(self, lane: Hashable, job: Callable[[], None] | None) -> None:
        while job:
            try:
                job()
            except Exception:
                _log.exception("a job for %s failed", lane)
            with self._changed:
                if job := self._next.pop(lane):
                    self._next[lane] = None
                self._changed.notify_all()
