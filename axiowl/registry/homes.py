"""The harness homes that agents were found in. The worker's environment is not the sender's."""

import json
from pathlib import Path

from axiowl.providers import table
from axiowl.providers.edge import Edge, Home, Target
from axiowl.store import sql
from axiowl.store.database import transaction
from axiowl.store.models import Agent, HarnessHome

_all = sql.Prepared(lambda: HarnessHome.select())
_one = sql.Prepared(
    lambda family, path: HarnessHome.select().where(
        HarnessHome.family == family, HarnessHome.path == path
    )
)


def _home(row: HarnessHome) -> Home:
    return Home(Path(row.path), json.loads(row.env))


def known(family: table.Family) -> list[Home]:
    return [_home(row) for row in _all.all() if row.family == family.name]


def families_in_use() -> list[table.Family]:
    used = {row.family for row in _all.all()}
    return [family for family in table.HARNESSES if family.name in used]


def remember_current(family: table.Family) -> Home:
    """Note the home that this process's environment points to."""
    edge = table.edge_of(family)
    home = edge.home()
    env = json.dumps(home.env)
    row = _one.first(family.name, str(home.path))
    # A harness may have stripped our PATH; keep the one on which the program was found.
    if row is None or (row.env != env and edge.program and home.find(edge.program)):
        with transaction():
            new = sql.draft(HarnessHome, family=family.name, path=str(home.path), env=env)
            if row := _one.first(new.family, new.path):
                sql.update(row, env=env)
            else:
                sql.insert(new)
        return home
    return _home(row)


def scanned_at(family: table.Family, home: Home) -> float:
    row = _one.first(family.name, str(home.path))
    return row.scanned_at if row else 0.0


def mark_scanned(family: str, path: str | None, at: float) -> None:
    with transaction():
        if row := _one.first(family, path):
            sql.update(row, scanned_at=at)


def reach(agent: Agent) -> tuple[Edge, Target]:
    """The edge that serves a local session, and that session as the edge knows it."""
    edge = table.edge_of(table.family_of(agent.provider))
    row = _one.first(agent.family, agent.home)
    return edge, Target(
        agent.provider,
        agent.session_id,
        _home(row) if row else edge.home(),
        agent.display_name,
        agent.workspace_path,
        agent.transcript_path,
    )
