"""Eight senders at once, counted when delivered: AxiOwl through MCP, hcom through its CLI.

Each sender has its own recipient. hcom delivers only to a listener, so AxiOwl is also shown with
an `inbox --follow` on each mailbox, counted when that has printed the message.
"""

import json
import statistics
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

from benchmarks.plumbing.figures import Figure, at_least_times, at_most_times
from benchmarks.plumbing.hcom import Hcom
from benchmarks.plumbing.machine import Machine, check_once, new_body
from benchmarks.plumbing.mcp_client import McpClient
from benchmarks.plumbing.timing import Effort, interleave

SENDERS = range(8)
_LISTENERS_READY = 0.5


class Burst(NamedTuple):
    per_second: float
    slowest_ms: float


def _burst(
    each: int,
    send: Callable[[int, str], float],
    hear: Callable[[int], list[str]] | None = None,
    last_delivery: Callable[[], float] = time.time,
) -> Burst:
    """`send(n, body)` returns its milliseconds; `hear(n)` waits for a recipient's next texts."""
    bodies = [[new_body() for _ in range(each)] for _ in SENDERS]

    def listen(n: int) -> None:
        heard: list[str] = []
        while len(heard) < each and (texts := hear(n)):
            heard += texts
        check_once(bodies[n], heard)

    pool = ThreadPoolExecutor(2 * len(SENDERS))
    listeners = [pool.submit(listen, n) for n in SENDERS if hear]
    time.sleep(_LISTENERS_READY)
    started = time.time()
    slowest = max(pool.map(lambda n: max(send(n, body) for body in bodies[n]), SENDERS))
    for listener in listeners:
        listener.result()
    pool.shutdown()
    return Burst(each * len(SENDERS) / (last_delivery() - started), slowest)


def _into_mailboxes(machine: Machine, clients: list[McpClient], each: int) -> Burst:
    sent: list[list[str]] = [[] for _ in SENDERS]

    def send(n: int, body: str) -> float:
        ms, message_id = clients[n].send(f"box{n}", body)
        sent[n].append(message_id)
        return ms

    burst = _burst(each, send, None, lambda: max(max(machine.stage_times(ids)) for ids in sent))
    for n in SENDERS:
        machine.check_inbox(f"box{n}", sent[n])
    return burst


def _to_readers(machine: Machine, clients: list[McpClient], each: int) -> Burst:
    follow = ("axiowl", "inbox", "--follow", "--json", "--as")
    readers = [machine.spawn(*follow, f"box{n}", stdout=subprocess.PIPE) for n in SENDERS]

    def send(n: int, body: str) -> float:
        return clients[n].send(f"box{n}", body)[0]

    def hear(n: int) -> list[str]:
        return [json.loads(readers[n].stdout.readline())["body"]]

    _burst(1, send, hear)  # they have all started
    burst = _burst(each, send, hear)
    for reader in readers:
        reader.terminate()
        reader.wait()
    return burst


def measure(effort: Effort):
    each = effort.size(100)
    with Machine() as machine, Machine() as peer:
        hcom = Hcom(peer)
        for n in SENDERS:
            machine.add_mailbox(f"box{n}")
            hcom.join(f"box{n}")
            hcom.join(f"sender{n}")
        machine.start_worker()
        clients = [McpClient.as_mailbox(machine, f"sender{n}") for n in SENDERS]
        arms = {
            "into mailboxes": partial(_into_mailboxes, machine, clients, each),
            "to readers": partial(_to_readers, machine, clients, each),
            "hcom": lambda: _burst(
                each,
                lambda n, body: hcom.send(f"sender{n}", f"box{n}", body),
                lambda n: hcom.listen(f"box{n}"),
            ),
        }
        bursts = interleave(arms, effort.rounds(3), warm_up=0)

    rate = {arm: statistics.median(b.per_second for b in bursts[arm]) for arm in arms}
    slowest = {arm: max(b.slowest_ms for b in bursts[arm]) for arm in arms}
    targets = {
        "into mailboxes": (at_least_times(2), at_most_times(0.1)),
        "to readers": (None, None),
    }
    for arm, (faster, sooner) in targets.items():
        yield Figure(f"messages {arm}", rate[arm], "/s", "hcom", rate["hcom"], faster)
        yield Figure(f"slowest send {arm}", slowest[arm], "ms", "hcom", slowest["hcom"], sooner)
