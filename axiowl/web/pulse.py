"""Telling an open page when to look again. With no page open, nothing here runs."""

import asyncio
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from axiowl.errors import AxiOwlError
from axiowl.registry import discovery
from axiowl.store import database
from axiowl.system import worker

_STEP = 0.1
_LONGEST_WAIT = 15.0  # times and links to nodes change without a write to the store
_SURVEY_PAUSE = 3.0


class Pulse:
    """Used from the event loop alone: SQLite counts changes for each connection."""

    def __init__(self, stopping: Callable[[], bool]) -> None:
        self._stopping = stopping
        self._next_survey = 0.0

    def version(self) -> str:
        return f"{database.data_version()}.{worker.is_running():d}"

    async def wait(self, seen: str | None) -> None:
        """Return once the version is not `seen`, or after a while."""
        deadline = time.monotonic() + _LONGEST_WAIT
        while not self._stopping() and (now := time.monotonic()) < deadline:
            if now >= self._next_survey:
                self._next_survey = float("inf")
                threading.Thread(target=self._survey, daemon=True).start()
            if self.version() != seen:
                return
            await asyncio.sleep(_STEP)

    def _survey(self) -> None:
        """Sessions open, work and close without telling anybody. A hung one delays no page."""
        try:
            with suppress(AxiOwlError):  # drawing the page meets the same error, and shows it
                discovery.refresh_open()
        finally:
            database.close()
            self._next_survey = time.monotonic() + _SURVEY_PAUSE
