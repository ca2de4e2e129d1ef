"""From a send to its proof, in a huge transcript and a small one (a Claude Code stand-in)."""

import json
import os
import time

from benchmarks.plumbing.figures import Figure, at_most_times, median_ms
from benchmarks.plumbing.machine import Machine, check_once, resident_mb
from benchmarks.plumbing.mcp_client import McpClient
from benchmarks.plumbing.stand_ins import ClaudeStandIn
from benchmarks.plumbing.timing import Effort, interleave
from tests.providers.claude.stand_in import TURN_END, said

_MEGABYTES = 500


class _Side:
    def __init__(self, machine: Machine, megabytes: int) -> None:
        self._machine, self._session, self._sent = machine, ClaudeStandIn(machine), []
        turn = f"{json.dumps(said('Some words. ' * 150))}\n{json.dumps(TURN_END)}\n"
        with self._session.transcript.open("a") as transcript:
            transcript.writelines(turn for _ in range(megabytes * 10**6 // len(turn)))
        os.sync()
        machine.json("discover", "claude")
        self.worker = machine.start_worker()
        self._client = McpClient.as_mailbox(machine)

    def prove_one(self) -> float:
        started = time.time()
        _, message_id = self._client.send(self._session.id)
        self._sent.append(message_id)
        self._session.arrival(message_id)
        (proven,) = self._machine.stage_times([message_id], "seen_in_transcript")
        check_once(self._sent, self._session.ids())
        return (proven - started) * 1000


def measure(effort: Effort):
    size = effort.size(_MEGABYTES)
    with Machine() as one, Machine() as other:
        small, huge = _Side(one, 0), _Side(other, size)
        # One more round, and AxiOwl would begin to pace itself to Claude Code's limit.
        rounds = min(effort.rounds(25), 27)
        arms = {side: side.prove_one for side in (small, huge)}
        times = interleave(arms, 1 + rounds, warm_up=0, rest=0.1)
        memory = resident_mb(huge.worker), resident_mb(small.worker)

    flat, what = at_most_times(1.2), f"{size} MB transcript"
    yield median_ms(f"{what}: proof", times[huge][1:], "small", times[small][1:], flat)
    yield Figure(f"{what}: a new worker's first", times[huge][0], "ms", "small", times[small][0])
    yield Figure(f"{what}: the worker", memory[0], "MB", "small", memory[1], flat)
