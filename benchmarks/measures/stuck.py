"""Mail to a healthy session while 50 are stuck, slow or closed (all are stand-ins)."""

import os
import threading
import time
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from benchmarks.plumbing.figures import Figure, at_most_times, median_ms
from benchmarks.plumbing.machine import Machine, processor_percent, resident_mb
from benchmarks.plumbing.stand_ins import UNPACED_ROUNDS, ClaudeStandIn, Correspondence
from benchmarks.plumbing.timing import Effort, interleave
from tests.core import folder_harness

_AILING, _WAITING = 50, 10_000
_SLOW_WRITE = 2.0
_SPARE = 1.05  # the slow ones take some of their mail meanwhile


def _with_healthy_session(machine: Machine) -> Correspondence:
    folder_harness.provide(machine)
    return Correspondence(machine, ClaudeStandIn(machine))


def _send_one(side: Correspondence) -> float:
    started = time.time()
    _, arrived = side.send()
    side.check_each_came_once()
    return (arrived - started) * 1000


def _add_ailing(machine: Machine, side: Correspondence, waiting: int) -> list[Path]:
    """Returns the slow ones' inlets. A write to a FIFO blocks, at no cost, until it is opened."""
    sessions = [folder_harness.FolderSession(machine.home) for _ in range(_AILING)]
    stuck, slow, closed = (sessions[n::3] for n in range(3))
    for session in closed:
        session.set(condition="closed")
    for session in stuck + slow:
        os.mkfifo(session.folder / "received.jsonl")
    machine.json("discover", "folder")
    for session in islice(cycle(sessions), round(waiting * _SPARE) + 2 * _AILING):
        side.client.send(session.id)
    return [session.folder / "received.jsonl" for session in slow]


def _take_slowly(inlets: list[Path], done: threading.Event) -> None:
    for inlet in cycle(inlets):
        if done.wait(_SLOW_WRITE / len(inlets)):
            return
        inlet.read_bytes()


def measure(effort: Effort):
    waiting, done = effort.size(_WAITING), threading.Event()
    with Machine() as one, Machine() as other:
        usual, crowded = _with_healthy_session(one), _with_healthy_session(other)
        inlets = _add_ailing(other, crowded, waiting)
        threading.Thread(target=_take_slowly, args=(inlets, done), daemon=True).start()
        try:
            arms = {side: partial(_send_one, side) for side in (usual, crowded)}
            times = interleave(arms, min(effort.rounds(25), UNPACED_ROUNDS), rest=0.15)
            busy = processor_percent(crowded.worker, 3)
        finally:
            done.set()
        memory = resident_mb(crowded.worker)
        depth = other.json("status")["queue_depth"]
        assert depth >= waiting, f"only {depth} were waiting"

    what = f"send to write, {waiting:,} waiting"
    yield median_ms(what, times[crowded], "usual", times[usual], at_most_times(1.2))
    yield Figure("the worker meanwhile, of one core", busy, "%")
    yield Figure("the worker meanwhile, resident", memory, "MB")
