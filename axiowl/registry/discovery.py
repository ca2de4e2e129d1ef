"""Asking the harnesses which sessions exist, and which are open."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice

from peewee import fn

from axiowl.errors import StoreError
from axiowl.model import LOCAL_NODE, RUNNING, Condition, Json
from axiowl.providers import table
from axiowl.providers.edge import CLOSED, Home, Problem, Session
from axiowl.registry import agents, binding, homes, merging
from axiowl.store import sql
from axiowl.store.database import transaction
from axiowl.store.models import Agent

_BATCH = 250  # rows to a transaction, so that senders never wait long for a scan
_CLOCK_SLACK = 2.0  # file times are coarser than the clock

_in_play = sql.Prepared(
    lambda family, home: Agent.select().where(
        Agent.condition.in_([*RUNNING, Condition.UNKNOWN]),
        Agent.family == family,
        Agent.home == home,
    )
)
_totals = sql.Prepared(lambda: Agent.select(Agent.family, fn.COUNT(1)).group_by(Agent.family))
_seated_names = sql.Prepared(
    lambda family, home: Agent.select().where(
        Agent.named == 1,
        Agent.node_id == LOCAL_NODE,
        Agent.family == family,
        Agent.home == home,
        Agent.seat.is_null(False),
    )
)


class _Scan:
    """One pass over one family's homes."""

    def __init__(self, family: table.Family, progress: Callable[[int], None] | None = None) -> None:
        self.family = family
        self.progress = progress
        self.outcomes: dict[str, str] = {}
        self.problems: list[Problem] = []

    def everything(self) -> None:
        edge = table.edge_of(self.family)
        if edge.home().path.exists():
            homes.remember_current(self.family)
        for home in homes.known(self.family):
            started, before = time.time(), len(self.problems)
            since = homes.scanned_at(self.family, home)
            since = since - _CLOCK_SLACK if 0 < since <= started else 0.0
            stored = self._sessions(home, lambda: edge.stored(home, since))  # noqa: B023
            while batch := list(islice(stored, _BATCH)):
                self._merge(home, batch)
            if len(self.problems) == before:  # otherwise the unread files must be tried again
                homes.mark_scanned(self.family.name, str(home.path), started)
            self.open_sessions(home)

    def open_sessions(self, home: Home) -> None:
        where = (self.family.name, str(home.path))
        were_open, before = _in_play.all(*where), len(self.problems)
        live = list(self._sessions(home, lambda: table.edge_of(self.family).live(home)))
        self._merge(home, live)
        # What could not be read is not known to be closed.
        absence = (
            CLOSED if len(self.problems) == before else CLOSED._replace(condition=Condition.UNKNOWN)
        )
        present = {found.session_id for found in live}
        for agent in were_open:
            if agent.session_id not in present and merging.note_presence(agent, absence):
                self.outcomes.setdefault(agent.session_id, "updated")
        for agent in _seated_names.all(*where):
            if binding.usurper(agent, live):
                with transaction():
                    agent = agents.reread(agent)
                    if agent.named and (found := binding.usurper(agent, live)):
                        binding.displace(agent, found)

    def _sessions(
        self, home: Home, read: Callable[[], Iterable[Session | Problem]]
    ) -> Iterator[Session]:
        try:
            for found in read() if home.path.exists() else ():
                if isinstance(found, Problem):
                    self.problems.append(found)
                else:
                    yield found
        except Exception as error:  # one harness's surprise must not stop the others
            self.problems.append(Problem(str(home.path), f"{type(error).__name__}: {error}"))

    def _merge(self, home: Home, batch: list[Session]) -> None:
        if news := [found for found in batch if merging.is_news(home, found)]:
            with transaction():
                for found in news:
                    self.outcomes.setdefault(found.session_id, merging.merge(home, found)[1])
        if self.progress:
            self.progress(len(batch))


def discover(
    families: Sequence[table.Family] = table.HARNESSES,
    progress: Callable[[int], None] | None = None,
) -> Json:
    """Merge every session of those families into the registry, and report on each."""
    reports = []
    for family in families:
        scan = _Scan(family, progress)
        try:
            scan.everything()
        except StoreError:
            raise
        except Exception as error:
            scan.problems.append(Problem(family.name, f"{type(error).__name__}: {error}"))
        problems = list(dict.fromkeys(f"{where}: {cause}" for where, cause in scan.problems))
        found = any(home.path.exists() for home in homes.known(family))
        reports.append(report(family, Counter(scan.outcomes.values()), problems, found=found))
    return summary(reports)


def refresh_open(families: Sequence[table.Family] | None = None) -> None:
    """Bring conditions and bindings up to date, without reading stored sessions."""
    for family in homes.families_in_use() if families is None else families:
        for home in homes.known(family):
            _Scan(family).open_sessions(home)


def forget_scan(removed: Agent) -> None:
    """Make the next discovery read everything, so that it can find a removed session again."""
    homes.mark_scanned(removed.family, removed.home, 0.0)


def report(
    family: table.Family, outcomes: Mapping[str, int], problems: list[str], *, found: bool
) -> Json:
    shown = problems[:5] + [f"and {len(problems) - 5} more"] * (len(problems) > 5)
    return {
        "provider": family.providers[0],
        "found": found,
        "ok": not problems,
        "new_rows": outcomes.get("new", 0),
        "updated_rows": outcomes.get("updated", 0),
        "failure_reason": "; ".join(shown) or None,
    }


def summary(reports: list[Json]) -> Json:
    totals = dict(_totals.tuples())  # one pass over the agents, however many families there are
    for row in reports:
        row["total_rows"] = totals.get(table.family_of(row["provider"]).name, 0)
    failures = [f"{row['provider']}: {row['failure_reason']}" for row in reports if not row["ok"]]
    counts = ("new_rows", "updated_rows", "total_rows")
    return {
        "ok": not failures,
        **{count: sum(row[count] for row in reports) for count in counts},
        "failure_reason": "; ".join(failures) or None,
        "providers": reports,
    }
