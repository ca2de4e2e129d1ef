"""Gathering what the page shows. Nothing here writes."""

from pathlib import PureWindowsPath
from typing import NamedTuple

from axiowl import __version__
from axiowl.delivery import holds, receipts, upkeep
from axiowl.errors import AmbiguousError, NotFoundError, UsageError
from axiowl.model import LOCAL_NODE, MAILBOX, OPERATOR, RUNNING, Condition, Json, Phase
from axiowl.registry import agents, lookup, nodes
from axiowl.store import messages
from axiowl.store.models import Agent, Message
from axiowl.system import worker
from axiowl.team import needs, roster, threads, traffic
from axiowl.web import actions, picture
from axiowl.web.place import LONGEST_WORDS, Place

_MOST_NEEDS = 50
_MOST_AGENTS = 150
_MISSES = (NotFoundError, AmbiguousError, UsageError)  # an address can outlive what it names


class Machine(NamedTuple):
    name: str
    node: Json | None  # None for this one
    agents: list[Json]


def of(place: Place) -> Json:
    # Unread mail is not among them, because the inbox shows its own count.
    urgent = [need for need in needs.of_owner() if need["kind"] != "unread"]
    listing = _listing(place)
    return {
        "place": place,
        "version": __version__,
        "longest_words": LONGEST_WORDS,
        "worker_runs": worker.is_running(),
        "needs": urgent[:_MOST_NEEDS],
        "need_count": len(urgent),
        "offered": actions.OFFERED,
        "unread": needs.unread_count(),
        **listing,
        **_team(listing["focus"]),
        **_opened(place.message),
    }


def _listing(place: Place) -> Json:
    focus, problem, found = None, None, threads.Listing([], None)
    try:
        if place.inbox:
            found = threads.inbox(unread_only=place.unread, before=place.before or None)
        else:
            focus = lookup.find(place.agent) if place.agent else None
            found = threads.conversations(place.filters(), place.before or None)
    except _MISSES as error:
        problem = str(error)
    entries = [_summary(entry) for entry in found.entries]
    return {"entries": entries, "older": found.older, "list_problem": problem, "focus": focus}


def _row(message: Message) -> Json:
    return receipts.row(message) | {"mine_to_read": _is_mine_to_read(message)}


def _is_mine_to_read(message: Message) -> bool:
    return bool(message.unread) and message.recipient_id == OPERATOR


def _summary(entry: threads.Entry) -> Json:
    subject = messages.text_of(entry.first).body
    opens = entry.first.seq == entry.message.seq
    return _row(entry.message) | {"subject": subject, "size": entry.size, "opens": opens}


def _team(focus: Agent | None) -> Json:
    listed = roster.list_agents(refresh=False, most=_MOST_AGENTS + 1)  # and the operator
    rows = {row["agent_id"]: row for row in listed.rows()}
    awaited = [agent for agent in traffic.awaited(_MOST_AGENTS) if agent.agent_id not in rows]
    everybody = [*rows.values(), *map(roster.view, awaited)]
    everybody = [row for row in everybody if row["agent_id"] != OPERATOR]
    # The order of the roster decides who is shown; names decide where, so that rows stay put.
    shown = sorted(everybody, key=lambda row: not row["waiting_count"])[:_MOST_AGENTS]
    shown.sort(key=lambda row: (_standing(row), row["display_name"].casefold()))
    machines = {LOCAL_NODE: Machine(nodes.own_name(), None, [])} | {
        node.node_id: Machine(node.display_name, nodes.view(node), []) for node in nodes.every()
    }
    for row in shown:
        row["handle"] = row["address"] if row["named"] else row["agent_id"]
        row["folder"] = PureWindowsPath(row["workspace_path"] or "").name  # takes either slash
        if machine := machines.get(row["node_id"]):
            machine.agents.append(row)
    recent = traffic.recent()
    usable = sum(bool(agent.enabled and agent.sendable) for agent in awaited)
    return {
        "machines": list(machines.values()),
        "agents": shown,
        "omitted": listed.omitted - usable + len(everybody) - len(shown),
        "picture": picture.draw(recent.flows, focus.agent_id if focus else None),
        "picture_size": (picture.WIDTH, picture.HEIGHT),
        "span": "last 24 hours" if recent.whole_window else f"last {traffic.MOST_MESSAGES:,}",
    }


def _standing(row: Json) -> int:
    if row["provider"] == MAILBOX:
        return 1
    return 0 if row["condition"] in (*RUNNING, Condition.BINDING_CONFLICT) else 2


def _opened(message_id: str) -> Json:
    if not message_id:
        return {"opened": None, "opened_problem": None}
    try:
        message = messages.find(message_id)
    except _MISSES as error:
        return {"opened": None, "opened_problem": str(error)}
    thread, status = threads.around(message), receipts.status(message)
    passed = [
        position
        for position, stage in enumerate(status["stages"])
        if stage["stage"] == status["last_proven_stage"] and stage["result"] == "ok"
    ]
    opened = _summary(thread.entry) | status
    opened |= {
        "earlier": [*map(_row, thread.earlier)],
        "later": [*map(_row, thread.later)],
        "more_earlier": thread.more_earlier,
        "more_between": thread.more_between,
        "last_proven": passed[-1] if passed else None,
        "actions": _actions_on(message, status["waiting"]),
        "parties": _parties(message),
        "node_id": message.node_id,
    }
    return {"opened": opened, "opened_problem": None}


def _actions_on(message: Message, waiting: str | None) -> list[str]:
    held = message.phase == Phase.QUEUED and message.hold in holds.NEED_THE_OWNER
    stuck = waiting or message.phase == Phase.UNCERTAIN
    return ["release"] * held + ["abandon"] * bool(stuck and upkeep.can_give_up(message))


def _parties(message: Message) -> list[Agent]:
    """Whom the operator can answer, the sender first."""
    return agents.each(end for end in (message.sender_id, message.recipient_id) if end != OPERATOR)
