"""From an agent's send to the recipient's model request, on real Claude Code and real Codex.

Each route has its own session, and each product its own machine. A back-to-back send follows the
end-of-turn row of the one before. AxiOwl's sender is a Codex session's identity, so the guards run.
"""

import json
import math
import statistics
from contextlib import ExitStack
from functools import partial

import psutil

from benchmarks.plumbing import floors
from benchmarks.plumbing.figures import Figure, at_most_over, at_most_times, median_ms
from benchmarks.plumbing.hcom import Hcom
from benchmarks.plumbing.machine import Machine
from benchmarks.plumbing.mcp_client import McpClient
from benchmarks.plumbing.recipient import Recipient
from benchmarks.plumbing.timing import Effort, interleave
from tests.rig import ModelServer, eventually, programs
from tests.rig.harnesses.claude_code import ClaudeCode
from tests.rig.harnesses.codex import Codex

CLAUDE, CODEX = "Claude Code", "Codex"
DIRECT, MCP, CLI, HCOM, TUNED = "direct", "AxiOwl", "AxiOwl's CLI", "hcom", "hcom tuned"
WITH_TOOLS = "direct, AxiOwl installed"  # what merely having its tools costs the harness
IDLE, BACK_TO_BACK, DRAFT = "idle", "back to back", "draft"

_BURST = 5
_QUIET = 0.25  # seconds for the previous session to finish drawing


class _UnderHcom:
    def command(self, session):
        return ["hcom", *super().command(session)]


class _HcomClaudeCode(_UnderHcom, ClaudeCode):
    def record(self, session):
        """The terminal's own process is hcom's, and Claude Code runs below it."""
        below = psutil.Process(session.pane.pid).children(recursive=True)
        files = (self.home / "sessions" / f"{process.pid}.json" for process in below)
        return next((json.loads(f.read_bytes() or b"{}") for f in files if f.exists()), {})


class _HcomCodex(_UnderHcom, Codex):
    pass


def _floors(route: str, claude: ClaudeCode, codex: Codex, closing: ExitStack):
    session = claude.open()
    yield (CLAUDE, route), Recipient(claude, session, floors.claude_inbox(claude, session))
    session = codex.open()
    yield (CODEX, route), Recipient(codex, session, floors.codex_queue(codex, session, closing))


def _direct(machine: Machine, model: ModelServer, closing: ExitStack):
    claude, codex = (driver(machine, model).start(install=False) for driver in (ClaudeCode, Codex))
    yield from _floors(DIRECT, claude, codex, closing)


def _axiowl(machine: Machine, model: ModelServer, closing: ExitStack):
    claude, codex = (driver(machine, model).start() for driver in (ClaudeCode, Codex))
    yield from _floors(WITH_TOOLS, claude, codex, closing)
    machine.start_worker()
    identity = {"client": "codex-mcp-client", "meta": {"threadId": codex.open().id}}
    agent = McpClient(machine, "axiowl", "mcp", **identity)
    for name, harness in ((CLAUDE, claude), (CODEX, codex)):
        for route, sender in ((MCP, agent), (CLI, machine)):
            session = harness.open()
            yield (name, route), Recipient(harness, session, partial(sender.send, session.id))


def _hcom(machine: Machine, model: ModelServer, _: ExitStack):
    hcom = Hcom(machine)
    machine.provide(programs.NODE)
    hcom.join("sender")
    drivers = (_HcomClaudeCode, _HcomCodex)
    claude, codex = (driver(machine, model).start(install=False) for driver in drivers)
    # Stock Codex takes hcom's first Enter as part of a paste, and hcom tries again after 2 s.
    for key, harness, args in (
        ((CLAUDE, HCOM), claude, ()),
        ((CODEX, HCOM), codex, ()),
        ((CODEX, TUNED), codex, ("-c", "disable_paste_burst=true")),
    ):
        session = harness.open(*args)
        name = eventually(partial(hcom.name_of, session.id), "hcom to list the session")
        yield key, Recipient(harness, session, partial(hcom.send, "sender", name))


def _burst(recipient: Recipient, length: int) -> list[float]:
    recipient.at_once()
    return [recipient.at_once() for _ in range(length)]


def figures(state: str, times: dict[tuple[str, str], list[float]]):
    for harness in (CLAUDE, CODEX):
        taken = {route: ms for (name, route), ms in times.items() if name == harness}
        median = {route: statistics.median(ms) for route, ms in taken.items()}
        floor, what = taken.pop(DIRECT), f"{harness}, {state}"
        yield median_ms(f"{what}: {DIRECT}", floor)
        for route, ms in taken.items():
            target = at_most_over(15) if route == MCP else None
            yield median_ms(f"{what}: {route}", ms, DIRECT, floor, target)
        best = min((route for route in (HCOM, TUNED) if route in taken), key=median.get)
        ours, theirs = (median[route] - median[DIRECT] for route in (MCP, best))
        half = at_most_times(0.5)
        yield Figure(f"{what}: what AxiOwl adds", ours, "ms", f"what {best} adds", theirs, half)
        outright = half if state == BACK_TO_BACK or harness == CODEX else None
        yield Figure(f"{what}: outright", median[MCP], "ms", best, median[best], outright)


def measure(effort: Effort):
    rounds = effort.rounds(15)
    with ExitStack() as closing:
        model = closing.enter_context(ModelServer())
        recipients: dict[tuple[str, str], Recipient] = {}
        for routes in (_direct, _axiowl, _hcom):
            recipients.update(routes(closing.enter_context(Machine()), model, closing))
        rested = {key: recipient.rested for key, recipient in recipients.items()}
        yield from figures(IDLE, interleave(rested, rounds, rest=_QUIET))

        length = min(rounds, _BURST)
        arms = {key: partial(_burst, recipient, length) for key, recipient in recipients.items()}
        bursts = interleave(arms, math.ceil(rounds / length), warm_up=0, rest=_QUIET)
        times = {key: [ms for burst in bursts[key] for ms in burst] for key in arms}
        yield from figures(BACK_TO_BACK, times)

        for recipient in recipients.values():
            recipient.type_draft()
        yield from figures(DRAFT, interleave(rested, rounds, warm_up=0, rest=_QUIET))
        for recipient in recipients.values():
            recipient.clear_draft()
            recipient.check_each_came_once()
