"""The one write: to an open session's inbox, or to that of a session resumed for it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from axiowl.errors import AxiOwlError
from axiowl.model import OPERATOR, Json
from axiowl.providers.claude import inbox, pacing, proof, resuming, transcripts
from axiowl.providers.claude.records import Record
from axiowl.providers.claude.reply_sockets import ReplySockets, ReturnPath
from axiowl.providers.edge import Events, Letter, NotNow, Report, Route, Seen, Target
from axiowl.providers.plumbing import holder, jsonl
from axiowl.providers.plumbing.patience import wait_for
from axiowl.system import processes

_ACCEPT_SECONDS = 15
_START_UP_HOLD_SECONDS = 2  # a session that is still starting holds mail for a moment
_NOBODY_TO_ASK = "Claude Code held it for approval, which a session without a window cannot give"


class Courier:
    """Lives in the worker, the only process that writes."""

    def __init__(self, events: Events) -> None:
        self._replies = ReplySockets(events)
        self._paces: dict[tuple[int, str], pacing.Pace] = {}

    def reason_to_wait(self, target: Target, record: Record) -> str:
        transcript = _transcript(target, record)
        pace = self._pace(record, transcript)
        return pace.reason_to_wait(transcript, pacing.clock(), idle=record.status == "idle")

    def _pace(self, record: Record, transcript: Path | None) -> pacing.Pace:
        key = (record.pid, record.born)
        if key not in self._paces:
            for known in list(self._paces):
                if not processes.is_running(known[0]):
                    self._paces.pop(known, None)
            self._paces.setdefault(key, pacing.Pace(transcript, pacing.clock()))
        return self._paces[key]

    def to_open(self, target: Target, record: Record) -> Route:
        transcript = _transcript(target, record)
        write = partial(self._write, target, record, self._pace(record, transcript))
        return Route("claude_inbox", write, _mark(record, transcript))

    @contextmanager
    def to_closed(self, target: Target, env: Mapping[str, str]) -> Iterator[Route]:
        transcript = transcripts.locate(target.home.path, target.session_id, target.workspace)
        if transcript is None:
            raise AxiOwlError(
                "Claude Code has no stored conversation to resume for this session",
                "Send to another session, or create one with `axiowl create`.",
            )
        mode = transcripts.permission_mode(transcript)
        with resuming.start(target, env, *resuming.for_one_turn(mode)) as run:
            record = resuming.await_inbox(run, target)
            run.discard()  # the transcript holds all the proof
            mark = _mark(record, transcript) | {"mode": mode}
            write = partial(self._write_resumed, target, record, run, mark)
            yield Route("claude_resume", write, mark)

    def _write(
        self, target: Target, record: Record, pace: pacing.Pace | None, letter: Letter
    ) -> list[Report]:
        # An answer to a sender with no return route is better read by a person than lost.
        sender_id, folder = letter.sender_id or OPERATOR, Path(record.inbox).parent
        path = ReturnPath(sender_id, str(target.home.path), str(folder))
        try:
            address = self._replies.address_for(path)
        except OSError as error:
            raise NotNow(f"cannot listen for Claude Code's notices in {folder}: {error}") from None
        line = inbox.letter_line(target.session_id, letter, address)
        if len(line) > inbox.MAX_LINE:
            limit = f"Claude Code's limit of {inbox.MAX_LINE:,} characters"
            return [Report(Seen.REFUSED, f"written as JSON, it is over {limit}")]
        inbox.post(record, line)
        if pace:
            pace.wrote(address, pacing.clock())
        return [Report(Seen.UNVERIFIED, "written to its inbox, which acknowledges nothing")]

    def _write_resumed(
        self, target: Target, record: Record, run: holder.Run, mark: Json, letter: Letter
    ) -> list[Report]:
        """Stays until the session takes the letter: one that does not must not be left running."""
        reports: list[Report] = []

        def last() -> Seen:
            return (notices or reports)[-1].seen

        def taken() -> bool:
            reports.extend(proof.observe(target, letter, mark))
            return bool(mark.get("read"))

        run.keep()
        with self._replies.following(letter.message_id) as notices:
            try:
                reports += self._write(target, record, None, letter)
            except (NotNow, OSError):
                run.close_input()
                raise
            wait_for(lambda: taken() or last() in (Seen.HELD, Seen.REFUSED), _ACCEPT_SECONDS)
            wait_for(lambda: last() is not Seen.HELD, _START_UP_HOLD_SECONDS)
            held = last() is Seen.HELD
            if not taken() and last() is not Seen.ACCEPTED:
                run.close_input()  # it finishes what it has begun, and expires what it holds
                wait_for(lambda: last() is Seen.REFUSED or run.ended(), _START_UP_HOLD_SECONDS)
        if held and last() is Seen.REFUSED:
            return [Report(Seen.REFUSED, _NOBODY_TO_ASK)]
        return reports if mark.get("read") else [*reports, *notices[-1:]]


def _transcript(target: Target, record: Record) -> Path | None:
    if target.transcript and (known := Path(target.transcript)).exists():
        return known
    return transcripts.locate(target.home.path, target.session_id, record.workspace)


def _mark(record: Record, transcript: Path | None) -> Json:
    return {
        "pid": record.pid,
        "seat": record.seat,
        "transcript": transcript and str(transcript),
        "offset": jsonl.size_of(transcript),
    }
