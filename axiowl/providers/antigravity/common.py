"""What the edges of the app and of `agy` share."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from axiowl.model import Condition, Json
from axiowl.providers.antigravity import catalogue, places, transcript
from axiowl.providers.antigravity.hook import CUT_SHORT
from axiowl.providers.edge import Caller, Edge, Home, Letter, Problem, Report, Seen, Session, Target
from axiowl.providers.plumbing import history, hook_notes

_META = "antigravity.google/"
_SILENT_TURN_SECONDS = 120  # a cancelled turn leaves no trace, so "busy" has to expire


def _was_cut_short(path: Path, conversation_id: str) -> bool:
    """The transcript cannot tell a final error from one that is retried, but the stop hook can."""
    return path.exists() and hook_notes.left_at(CUT_SHORT, conversation_id) > path.stat().st_mtime


def activity(data: Path, conversation_id: str) -> Condition:
    path = places.transcript(data, conversation_id)
    if _was_cut_short(path, conversation_id):
        return Condition.IDLE
    return history.activity(path, transcript.steps, _SILENT_TURN_SECONDS)


class AntigravityEdge(Edge):
    provider: ClassVar[str]
    products: ClassVar[tuple[str, ...]]  # the names of its data directories

    def data_dirs(self, env: Mapping[str, str]) -> list[Path]:
        return [places.data_dir(env, product) for product in self.products]

    def home_path(self, env: Mapping[str, str]) -> Path:
        candidates = self.data_dirs(env)
        return next(filter(Path.is_dir, candidates), candidates[0])

    def data_dir_of(self, target: Target) -> Path:
        holding = (
            data
            for data in self.data_dirs(target.home.env)
            if places.database(data, target.session_id).exists()
        )
        return next(holding, target.home.path)

    def transcript_of(self, target: Target) -> Path:
        return places.transcript(self.data_dir_of(target), target.session_id)

    def stored(self, home: Home, since: float) -> Iterator[Session | Problem]:
        for data in self.data_dirs(home.env):
            yield from catalogue.stored(self.provider, data, since)

    def mark(self, target: Target) -> Json:
        return history.mark_of(self.transcript_of(target))

    def observe(self, target: Target, letter: Letter, mark: Json) -> Sequence[Report]:
        path = self.transcript_of(target)
        reports = history.observe(path, transcript.steps, letter, mark)
        ended = any(report.seen is Seen.TURN_ENDED for report in reports)
        if mark.get("entered") and not ended and _was_cut_short(path, target.session_id):
            reports.append(Report(Seen.TURN_FAILED, "it stopped before the model had answered"))
        return reports

    def prompted_since(self, target: Target, since: float) -> bool:
        return transcript.prompted_since(self.transcript_of(target), since)

    def identify(self, caller: Caller) -> str | None:
        data = places.data_dir_of(caller.meta.get(f"{_META}artifacts_dir"))
        own = caller.meta.get(f"{_META}conversation_id")
        if data is None or data.name not in self.products or not isinstance(own, str):
            return None
        if root := caller.meta.get(f"{_META}root_conversation_id"):
            return str(root)
        try:
            return catalogue.root_of(data, own)
        except (sqlite3.Error, OSError):  # the host's word stands
            return own
