"""Folding what an edge found into the registry."""

import time
from typing import Any, Literal

from axiowl.model import RUNNING, Condition
from axiowl.providers import table
from axiowl.providers.edge import Home, Presence, Session
from axiowl.providers.plumbing.folders import usual_spelling
from axiowl.registry import agents, names
from axiowl.store import sql
from axiowl.store.database import transaction
from axiowl.store.models import Agent

Outcome = Literal["new", "updated", "same"]


def _stored_changes(agent: Agent, home: Home, found: Session) -> dict[str, Any]:
    reported = {
        "title": names.tidied(found.title),
        "workspace_path": found.workspace and usual_spelling(found.workspace),
        "branch": found.branch,
        "transcript_path": found.transcript,
        "last_seen_at": max(found.active_at or 0, agent.last_seen_at or 0),
    }
    values: dict[str, Any] = {field: value for field, value in reported.items() if value}
    no_route = found.no_route or ("archived, or a sub-agent" if found.retired else None)
    values |= {
        "provider": found.provider,
        "home": str(home.path),
        "sendable": no_route is None,
        "last_error": no_route,
    }
    if found.presence:
        values |= _presence_changes(agent, found.presence)
    elif agent.condition == Condition.UNSTARTED:
        values["condition"] = Condition.CLOSED
    return sql.changes_to(agent, **values)


def _presence_changes(agent: Agent, presence: Presence) -> dict[str, Any]:
    values: dict[str, Any] = {"evidence_summary": presence.detail or None, "pid": presence.pid}
    if presence.condition in RUNNING:
        values |= {"condition": presence.condition, "seat": presence.seat}
        values |= {"displaced_by": None, "displaced_at": None}
    elif agent.condition not in (Condition.UNSTARTED, Condition.BINDING_CONFLICT):
        values["condition"] = presence.condition
    if presence.bypassed is not None or presence.condition in RUNNING:
        values["bypassed"] = presence.bypassed
    changed = sql.changes_to(agent, **values)
    if "seat" in changed or "displaced_by" in changed:
        changed["seated_at"] = time.time()
    if "condition" in changed:
        changed |= {"condition_since": time.time(), "stall": None, "stall_detail": None}
        if presence.condition in RUNNING:
            changed["last_seen_at"] = changed["last_verified_at"] = time.time()
    return changed


def note_presence(agent: Agent, presence: Presence) -> Agent | None:
    """Store what a look found. Gives the fresh row, or None if there was nothing new."""
    if not _presence_changes(agent, presence):
        return None
    with transaction():
        agent = agents.reread(agent)
        sql.update(agent, **_presence_changes(agent, presence))
    return agent


def is_news(home: Home, found: Session) -> bool:
    agent = agents.of_session(table.family_of(found.provider).name, found.session_id)
    return bool(_stored_changes(agent, home, found)) if agent else not found.retired


def merge(home: Home, found: Session, source: str = "discovery") -> tuple[Agent | None, Outcome]:
    """Add or update the session's one row, in the caller's transaction."""
    family = table.family_of(found.provider).name
    agent = agents.of_session(family, found.session_id)
    if agent is None:
        if found.retired:
            return None, "same"
        title = names.tidied(found.title)
        name = agents.unnamed(family, found.session_id, title)
        blank = sql.draft(Agent, title=title, provider=found.provider)
        values = {"title": title, "source": source} | _stored_changes(blank, home, found)
        return agents.add(found.provider, found.session_id, name, **values), "new"
    changes = _stored_changes(agent, home, found)
    sql.update(agent, **changes)
    if title := changes.get("title"):
        other_name = title if agent.named else agent.display_name
        if not agent.named:
            agents.set_name(agent, title, named=False)
        agents.add_alias(agent, other_name, given=False)
    return agent, "updated" if changes else "same"
