"""A worker's cost over an idle minute, and how soon it writes after one.

The weighed worker has written to 15 real sessions, which stay open. Each sample of the delay needs
a worker of its own, so those idle through the same minute, each beside a Claude Code stand-in.
"""

import time
from contextlib import ExitStack

from benchmarks.plumbing.figures import Figure, at_most, median_ms
from benchmarks.plumbing.machine import Machine, new_body, processor_percent, resident_mb
from benchmarks.plumbing.stand_ins import ClaudeStandIn, Correspondence
from benchmarks.plumbing.timing import Effort
from tests.rig import ModelServer
from tests.rig.harnesses.claude_code import ClaudeCode
from tests.rig.harnesses.codex import Codex

_SESSIONS, _IDLE_SECONDS = 15, 60


def _wake(sleeper: Correspondence) -> float:
    """From the stage `accepted`, before its commit, to the frame on the session's socket."""
    message_id, written = sleeper.send()
    sleeper.machine.stage_times([message_id], "turn_ended")
    sleeper.check_each_came_once()
    return (written - sleeper.machine.stage_times([message_id], "accepted")[0]) * 1000


def _open_and_greet(machine: Machine, model: ModelServer, count: int) -> None:
    harnesses = [driver(machine, model).start() for driver in (ClaudeCode, Codex)]
    bodies = {harnesses[n % 2].open().id: new_body() for n in range(count)}
    sent = [machine.send(session, body)[1] for session, body in bodies.items()]
    machine.stage_times(sent, "turn_ended")
    assert all(model.count(body, session) == 1 for session, body in bodies.items())


def measure(effort: Effort):
    count, seconds = max(2, effort.size(_SESSIONS)), effort.size(_IDLE_SECONDS)
    with Machine() as machine, ModelServer() as model, ExitStack() as others:
        _open_and_greet(machine, model, count)
        worker = machine.start_worker()
        machines = (others.enter_context(Machine()) for _ in range(effort.rounds(9)))
        sleepers = [Correspondence(other, ClaudeStandIn(other)) for other in machines]
        first = [_wake(sleeper) for sleeper in sleepers]

        busy = processor_percent(worker, seconds)
        memory = resident_mb(worker)
        still_open = [row for row in machine.json("list", "agents") if row["condition"] == "idle"]
        assert len(still_open) == count, f"{len(still_open)} sessions are open"
        delays = []
        for sleeper in sleepers:
            time.sleep(0.2)
            delays.append(_wake(sleeper))

    yield Figure(f"{count} open sessions: resident", memory, "MB", target=at_most(50))
    yield Figure(f"{count} open sessions: of one core", busy, "%", target=at_most(0.2))
    yield median_ms(f"accepted to the write, after {seconds} s idle", delays, target=at_most(10))
    yield median_ms("accepted to the write, a new worker's first", first)
