"""Laying out who talks to whom: the busiest agents on an ellipse, and an arrow for each flow."""

import cmath
import math
import time
from collections import Counter
from typing import NamedTuple

from axiowl.model import MAILBOX, OPERATOR
from axiowl.registry import agents
from axiowl.store.models import Agent
from axiowl.team import roster
from axiowl.team.traffic import Flow

WIDTH, HEIGHT = 320, 216
_RADII = 110, 76
_MOST_AGENTS, _MOST_ARROWS = 12, 24  # any more is a tangle
_CLEARANCE = 12  # between an arrow's end and the centre of a dot
_PULL = 0.45  # towards the centre, so that an arrow passes clear of the dots between its ends
_BOW = 0.07  # keeps the two directions between a pair apart
_FRESH = 60.0


class Dot(NamedTuple):
    agent: Agent
    condition: str
    x: float
    y: float
    label_x: float
    label_y: float


class Arrow(NamedTuple):
    sender: Agent
    recipient: Agent
    sent: int
    path: str
    weight: float
    fresh: bool


class Picture(NamedTuple):
    dots: list[Dot]
    arrows: list[Arrow]
    omitted: int  # flows


def draw(flows: list[Flow], focus: str | None) -> Picture:
    """With a `focus`, that agent and its correspondents are drawn however quiet they are."""
    weights: Counter[str] = Counter()
    for flow in flows:
        ends = (flow.sender_id, flow.recipient_id)
        weights.update(dict.fromkeys(ends, flow.sent + 10**6 * (focus in ends)))
    found = agents.each(agent_id for agent_id, _ in weights.most_common(_MOST_AGENTS))
    # By name, so that the dots keep their places as the counts change.
    shown = sorted(found, key=lambda a: (a.agent_id != OPERATOR, a.node_id, a.label))
    dots = {agent.agent_id: _dot(agent, n / len(shown)) for n, agent in enumerate(shown)}
    drawn = [flow for flow in flows if flow.sender_id in dots and flow.recipient_id in dots]
    drawn.sort(key=lambda f: (focus not in (f.sender_id, f.recipient_id), not _is_fresh(f)))
    arrows = [
        _arrow(flow, dots[flow.sender_id], dots[flow.recipient_id], flows[0].sent)
        for flow in reversed(drawn[:_MOST_ARROWS])  # what matters most is drawn on top
    ]
    return Picture(list(dots.values()), arrows, len(flows) - len(arrows))


def _is_fresh(flow: Flow) -> bool:
    return time.time() - flow.last_at < _FRESH


def _dot(agent: Agent, turn: float) -> Dot:
    across, up = math.sin(turn * math.tau), math.cos(turn * math.tau)
    x, y = round(WIDTH / 2 + _RADII[0] * across, 1), round(HEIGHT / 2 - _RADII[1] * up, 1)
    condition = MAILBOX if agent.is_mailbox else roster.view(agent)["condition"]
    return Dot(agent, condition, x, y, round(x + 12 * across, 1), y + (-13 if up > -0.01 else 21))


def _arrow(flow: Flow, sender: Dot, recipient: Dot, busiest: int) -> Arrow:
    start, end = complex(sender.x, sender.y), complex(recipient.x, recipient.y)
    middle, centre = (start + end) / 2, complex(WIDTH, HEIGHT) / 2
    bend = middle + (centre - middle) * _PULL + (end - start) * 1j * _BOW
    start, end = (
        point + cmath.rect(_CLEARANCE, cmath.phase(bend - point)) for point in (start, end)
    )
    path = "M{} Q{} {}".format(*(f"{p.real:.1f},{p.imag:.1f}" for p in (start, bend, end)))
    weight = round(0.8 + 1.3 * math.log1p(flow.sent) / math.log1p(max(busiest, 20)), 1)
    return Arrow(sender.agent, recipient.agent, flow.sent, path, weight, _is_fresh(flow))
