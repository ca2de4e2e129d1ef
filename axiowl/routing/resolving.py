"""Finding a send's two ends. Each gets one targeted discovery if it needs repair."""

import shlex

from axiowl.errors import AxiOwlError, NotFoundError
from axiowl.model import LOCAL_NODE, Json
from axiowl.providers import table
from axiowl.registry import agents, discovery, lookup, nodes
from axiowl.store.models import Agent

Events = list[tuple[str, Json]]  # recorded once the message has a row


def target(
    address: lookup.Address, events: Events, workspace: str | None = None
) -> tuple[Agent, bool]:
    """The one agent that `address` means, and whether it was reached through a name."""
    found = lookup.match(address)
    if len(found.candidates) == 1 and found.candidates[0].sendable:
        return found.candidates[0], found.by_name
    event = "registry_target_requires_repair" if found.candidates else "registry_target_miss"
    events.append((event, {"target": address.name[:200]}))
    found = _repaired(address, found)
    only = lookup.only(address, found.candidates, workspace)
    if only.sendable:
        events.append(
            ("registry_target_found_after_targeted_discovery", {"agent_id": only.agent_id})
        )
    return only, found.by_name


def agent(text: str) -> Agent:
    """An agent that the owner names in a command, discovered first if need be."""
    return target(lookup.parse(text), [])[0]


def sender(name: str, node: str | None, events: Events) -> Agent:
    """The agent that `--from` names."""
    address = lookup.Address(name.strip(), nodes.find(node).node_id) if node else lookup.parse(name)
    sessions = agents.with_session(*address)
    found = lookup.Match(sessions, by_name=False) if sessions else lookup.match(address)
    if len(found.candidates) != 1:
        events.append(("registry_sender_requires_repair", {"sender": address.name[:200]}))
        try:
            return lookup.only(address, _repaired(address, found).candidates)
        except AxiOwlError as error:
            events.append(("registry_sender_still_unresolved_after_targeted_discovery", {}))
            if not isinstance(error, NotFoundError):
                raise
            quoted = shlex.quote(address.name[:200])
            raise NotFoundError(
                f"unknown sender: {error.cause}",
                f"Use --from operator, or make it a mailbox: "
                f"`axiowl registry add-agent --name {quoted} --provider mailbox`.",
            ) from None
    return found.candidates[0]


def _repaired(address: lookup.Address, found: lookup.Match) -> lookup.Match:
    if address.node_id != LOCAL_NODE:
        return _asked_of_node(address)
    families = {table.family_of(candidate.provider) for candidate in found.candidates}
    discovery.discover([f for f in table.HARNESSES if f in families or not found.candidates])
    return lookup.match(address)


def _asked_of_node(address: lookup.Address) -> lookup.Match:
    from axiowl.routing import remote

    node = nodes.find(address.node_id)
    answer = remote.ask(node, address.name)
    if there := agents.get(answer.get("agent_id")):
        return lookup.Match([there], by_name=bool(answer["by_name"]))
    if refusal := answer.get("refusal"):
        raise AxiOwlError(f"{node.node_id} says {refusal[:300]!r}")
    if "error" not in answer:
        return lookup.Match([], by_name=True)
    raise AxiOwlError(
        f"{address.name[:200]!r} is not known here, and {node.node_id} cannot be asked: "
        f"{answer['error']}",
        f"Run `axiowl node verify --id {node.node_id}`.",
    )
