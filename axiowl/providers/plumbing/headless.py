"""Giving a prompt to a harness's program without a window, and watching that turn.

Some run a prompt even when they do not know the session, so what they print is never proof: it
only shows where the turn ran, and how it ended.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from axiowl.model import Condition, Json, Waiting
from axiowl.providers.edge import NotNow, Presence, Report, Seen
from axiowl.providers.plumbing.holder import Run
from axiowl.providers.plumbing.patience import wait_for

# For a harness that stores a session only with its first turn.
FIRST_PROMPT = (
    "[AxiOwl setup] Messages will follow in this session. Use no tools, and answer: ready"
)
_TAKE_SECONDS = 90  # offline, OpenCode spends 70 on its plugins' dependencies


class Output(NamedTuple):
    """How to read one program's JSON lines. Each answers None for a line that does not say."""

    session_of: Callable[[Json], object]
    success_of: Callable[[Json], bool | None]


def require_closed(now: Presence) -> None:
    """A last look before resuming: a second process in an open session would fork it."""
    if now.waiting or now.condition not in (Condition.CLOSED, Condition.UNKNOWN):
        raise NotNow(
            now.detail or "it has just been opened", now.waiting or Waiting.SESSION_NOT_READY
        )


def prompt(
    run: Run,
    program: str,
    text: str,
    proof: Callable[[], list[Report]],
    untouched: Callable[[], bool],
) -> list[Report]:
    """The one write, to a program that rejects an unknown session. It waits for `proof`."""
    run.send(text, close=True)
    wait_for(lambda: run.ended() or proof(), _TAKE_SECONDS)
    ended = run.ended()  # asked first, so that what is read below is complete
    if reports := proof():
        return reports
    if ended and run.exit_status() and untouched():
        cause = f"`{program}` failed before it took the text: {run.complaint()}"
        return [Report(Seen.REFUSED, cause)]
    return [Report(Seen.CUT_OFF, f"`{program}` has the text, and its history does not show it")]


def _read(run: Run, output: Output, mark: Json) -> None:
    for row in run.rows(mark, b'"init"', b'"result"'):
        if isinstance(session_id := output.session_of(row), str):
            mark.setdefault("ran_in", session_id[:128])
        if (succeeded := output.success_of(row)) is not None:
            mark["succeeded"] = succeeded


def await_session(run: Run, output: Output, mark: Json, seconds: float) -> str | None:
    """The session that the program says it has opened, unless it stays silent or exits."""

    def settled() -> bool:
        ended = run.ended()
        _read(run, output, mark)
        return ended or "ran_in" in mark

    wait_for(settled, seconds)
    return mark.get("ran_in")


def hand_over(run: Run, output: Output, mark: Json, session_id: str, text: str) -> list[Report]:
    """The one write. The turn is stopped as soon as it shows itself in another session."""
    run.send(text, close=True)
    await_session(run, output, mark, 20)
    return _astray(run, mark, session_id) or [Report(Seen.UNVERIFIED)]


def _astray(run: Run, mark: Json, session_id: str) -> list[Report]:
    if mark.get("ran_in", session_id) == session_id:
        return []
    run.stop()
    return [Report(Seen.MISDELIVERED, f"the harness opened {mark['ran_in']} instead")]


def observe(
    output: Output,
    mark: Json,
    session_id: str,
    proof: Callable[[], Sequence[Report]],
    untouched: Callable[[], bool],
) -> Sequence[Report]:
    """The transcript's `proof`, and what the run's end adds to it.

    `untouched` says whether the session's history is certainly as it was before the write.
    """
    if "run" not in mark:  # a hook took the letter
        return proof()
    run = Run(mark["run"])
    ended = run.ended()  # asked first, so that what is read below is complete
    _read(run, output, mark)
    reports = _astray(run, mark, session_id) or proof()
    if not ended or mark.get("concluded") or mark.get("ran_in", session_id) != session_id:
        return reports
    mark["concluded"] = True
    status, succeeded = run.exit_status(), mark.get("succeeded")
    cause = f"the resumed turn failed: {run.complaint() or f'exit status {status}'}"
    run.discard()
    if any(report.seen in (Seen.TURN_ENDED, Seen.TURN_FAILED) for report in reports):
        return reports
    if succeeded:
        return [*reports, Report(Seen.TURN_ENDED)] if mark.get("entered") else reports
    if status is None and succeeded is None:  # its record is gone
        return reports
    if mark.get("entered"):
        return [*reports, Report(Seen.TURN_FAILED, cause)]
    return [Report(Seen.REFUSED if untouched() else Seen.UNVERIFIED, cause)]
