"""From a send to its proof, in a huge transcript and a small one (a Claude Code stand-in)."""

import os
import time
from functools import partial
from itertools import repeat

from benchmarks.plumbing.figures import Figure, at_most_times, median_ms
from benchmarks.plumbing.machine import Machine, resident_mb
from benchmarks.plumbing.stand_ins import STORED_TURN, UNPACED_ROUNDS, ClaudeStandIn, Correspondence
from benchmarks.plumbing.timing import Effort, interleave

_MEGABYTES = 500


def _with_transcript(machine: Machine, megabytes: int) -> Correspondence:
    session = ClaudeStandIn(machine)
    with session.transcript.open("a") as transcript:
        transcript.writelines(repeat(STORED_TURN, megabytes * 10**6 // len(STORED_TURN)))
    os.sync()
    return Correspondence(machine, session)


def _prove_one(side: Correspondence) -> float:
    started = time.time()
    message_id, _ = side.send()
    (proven,) = side.machine.stage_times([message_id], "seen_in_transcript")
    side.check_each_came_once()
    return (proven - started) * 1000


def measure(effort: Effort):
    size = effort.size(_MEGABYTES)
    with Machine() as one, Machine() as other:
        small, huge = _with_transcript(one, 0), _with_transcript(other, size)
        rounds = min(effort.rounds(25), UNPACED_ROUNDS)
        arms = {side: partial(_prove_one, side) for side in (small, huge)}
        times = interleave(arms, 1 + rounds, warm_up=0, rest=0.1)
        memory = resident_mb(huge.worker), resident_mb(small.worker)

    flat, what = at_most_times(1.2), f"{size} MB transcript"
    yield median_ms(f"{what}: proof", times[huge][1:], "small", times[small][1:], flat)
    yield Figure(f"{what}: a new worker's first", times[huge][0], "ms", "small", times[small][0])
    yield Figure(f"{what}: the worker", memory[0], "MB", "small", memory[1], flat)
