"""How one agent looks in a terminal."""

from axiowl.cli import output
from axiowl.model import Json
from axiowl.store.models import Agent
from axiowl.team import roster


def show(agent: Agent) -> None:
    output.show(roster.view(agent), render)


def render(shown: Json) -> None:
    output.fields(
        ("Name", shown["address"]),
        ("Agent ID", shown["agent_id"]),
        ("Aliases", ", ".join(shown["aliases"])),
        ("Provider", shown["provider"]),
        ("Session", shown["provider_session_id"]),
        ("Condition", shown["condition"]),
        ("Not sendable", shown["not_sendable_because"]),
        ("Policy", shown["policy"]),
        ("When closed", (shown["provider"] != "mailbox" and shown["when_closed"]) or None),
        ("Max hops", shown["max_hops"]),
        ("External", shown["external"]),
        ("Note", shown.get("note")),
    )
