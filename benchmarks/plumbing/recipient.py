"""A real session, one way of sending to it, and the stopwatch between that and its model."""

import math
import threading
import time
from collections.abc import Callable

from benchmarks.plumbing.machine import new_body
from tests.rig import PATIENCE, Say, Session, TerminalHarness, unique

_END_OF_TURN = {"claude_code_cli": b'"turn_duration"', "codex_cli": b'"task_complete"'}
_REST = 3.0
_BLOCKED_AFTER = 10.0


class Recipient:
    def __init__(
        self, harness: TerminalHarness, session: Session, send: Callable[[str], object]
    ) -> None:
        self._harness, self._session, self._send = harness, session, send
        self._bodies: list[str] = []
        self._draft = ""
        self._blocked = False
        self._ended_at = time.monotonic()

    def rested(self) -> float:
        """Milliseconds to wake it once it has been idle for a while; infinite if a draft blocks."""
        if self._blocked:
            return math.inf
        time.sleep(max(0, self._ended_at + _REST - time.monotonic()))
        return self.at_once()

    def at_once(self) -> float:
        """From the start of the send to the model's request. Returns when that turn has ended."""
        body, answer, asked = new_body(), unique("answer"), threading.Event()
        self._bodies.append(body)
        rule = self._harness.model.on(body, lambda _: asked.set() or Say(answer))
        started = time.monotonic()
        self._send(body)
        if self._draft and not asked.wait(_BLOCKED_AFTER):
            self._blocked = True
            self.clear_draft()
        assert asked.wait(PATIENCE), f"it never arrived:\n{self._harness.screen(self._session)}"
        self._await_end_of_turn(answer)
        return math.inf if self._blocked else (rule.fired[0].at - started) * 1000

    def type_draft(self) -> None:
        self._draft = unique("half-typed")
        self._harness.type_draft(self._session, self._draft)
        self._ended_at = time.monotonic()

    def clear_draft(self) -> None:
        """The draft must have outlived the mail, and never have reached the model."""
        if self._draft:
            self._harness.wait_for_screen(self._session, self._draft)
            assert not self._harness.model.count(self._draft), "the draft was submitted"
            self._harness.clear_draft(self._session)
        self._draft = ""

    def check_each_came_once(self) -> None:
        model = self._harness.model
        counts = {(model.count(body), model.count(body, self._session.id)) for body in self._bodies}
        assert counts == {(1, 1)}, f"(copies, copies in the right session): {counts}"

    def _await_end_of_turn(self, answer: str) -> None:
        folder = "projects" if self._harness.provider == "claude_code_cli" else "sessions"
        (transcript,) = (self._harness.home / folder).rglob(f"*{self._session.id}.jsonl")
        ending = _END_OF_TURN[self._harness.provider]
        deadline = time.monotonic() + PATIENCE
        # At a steady pace: one that slowed would give a slow session a rest before its next send.
        while ending not in transcript.read_bytes().partition(answer.encode())[2]:
            assert time.monotonic() < deadline, "the turn never ended"
            time.sleep(0.002)
        self._ended_at = time.monotonic()
