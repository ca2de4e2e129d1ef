"""Everyday commands over a huge history, against an empty store."""

from functools import partial

from benchmarks.plumbing import stores
from benchmarks.plumbing.figures import at_most_times, median_ms
from benchmarks.plumbing.machine import Machine
from benchmarks.plumbing.timing import Effort, interleave
from benchmarks.population import TEAM


class _Commands:
    """Each method times one command, and checks its answer."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        machine.start_worker()
        self.sent = [machine.send("agent-0")[1]]

    def _time(self, *args: str, expect: str) -> float:
        return self._machine.timed("axiowl", *args, expect=expect).ms

    def send(self) -> float:
        ms, message_id = self._machine.send("agent-0")
        self.sent.append(message_id)
        return ms

    def status(self) -> float:
        return self._time("status", expect="Queue depth")

    def status_id(self) -> float:
        return self._time("status", self.sent[0][:13], expect=self.sent[0])

    def inbox(self) -> float:
        self._machine.stage_times([self._machine.send("agent-1", "One to read.")[1]])
        return self._time("inbox", "--as", "agent-1", expect="One to read.")

    def list_agents(self) -> float:
        return self._time("list", "agents", expect="agent-0")

    def list_messages(self) -> float:
        return self._time("list", "messages", expect="agent-0")

    def worker_start(self) -> float:
        self._machine.json("worker", "stop")
        return self._time("worker", "start", expect="pid")


_TIMED = {
    "send": _Commands.send,
    "status": _Commands.status,
    "status ID": _Commands.status_id,
    "inbox": _Commands.inbox,
    "list agents": _Commands.list_agents,
    "list messages": _Commands.list_messages,
    "worker start": _Commands.worker_start,
}


def measure(effort: Effort):
    messages, agents = effort.size(stores.MESSAGES), effort.size(stores.AGENTS)
    with Machine() as empty, Machine() as full:
        stores.give(empty, 0, TEAM)
        stores.give(full, messages, agents)
        assert full.json("status")["agents"] >= agents
        sides = {machine: _Commands(machine) for machine in (empty, full)}
        for name, command in _TIMED.items():
            arms = {machine: partial(command, commands) for machine, commands in sides.items()}
            times = interleave(arms, effort.rounds(15))
            what = f"{name}, {messages:,} messages, {agents:,} agents"
            yield median_ms(what, times[full], "empty", times[empty], at_most_times(1.2))
        for machine, commands in sides.items():
            machine.check_inbox("agent-0", commands.sent)
