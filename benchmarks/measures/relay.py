"""Mail to other machines, each behind a real sshd on loopback: one, one beside a dead one, 20."""

import getpass
import socket
import time
from contextlib import ExitStack
from functools import partial

import psutil

from benchmarks.plumbing.figures import Figure, at_most_times, median_ms
from benchmarks.plumbing.machine import Machine, resident_mb
from benchmarks.plumbing.mcp_client import McpClient
from benchmarks.plumbing.timing import Effort, interleave
from tests.relay.machines import Client, Server
from tests.rig import eventually

_NODES = 20
_STRANDED = 100


class _Laptop:
    """The dialling machine, and the nodes that it starts."""

    def __init__(self, machines: ExitStack) -> None:
        self._machines = machines
        self.machine = machines.enter_context(Machine())
        self.ssh = Client(self.machine)
        self.worker = self.machine.start_worker()
        self.agent = McpClient.as_mailbox(self.machine, "operator")
        self.servers: dict[str, Server] = {}
        self._sent: dict[str | None, list[str]] = {}

    def add_node(self, name: str) -> None:
        self.servers[name] = Server(self._machines.enter_context(Machine())).start()
        self.ssh.link(self.servers[name], node_id=name)
        self.deliver(name)

    def deliver(self, *nodes: str | None) -> float:
        """From the first send until the last of these mailboxes has its message. None is here."""
        started = time.time()
        for node in nodes:
            _, message_id = self.agent.send(f"operator@{node}" if node else "operator")
            self._sent.setdefault(node, []).append(message_id)
        time.sleep(0.05)  # looking any sooner would compete with the delivery
        arrivals = (self._far(node).stage_times(self._sent[node][-1:])[0] for node in nodes)
        return (max(arrivals) - started) * 1000

    def fresh_login(self, node: str) -> float:
        where = ("-p", self.servers[node].port, f"{getpass.getuser()}@127.0.0.1")
        return self.machine.timed("ssh", "-oBatchMode=yes", "-i", self.ssh.key, *where, "true").ms

    def check_inboxes(self) -> None:
        for node, sent in self._sent.items():
            self._far(node).check_inbox("operator", sent)

    def _far(self, node: str | None) -> Machine:
        return self.servers[node].sandbox if node else self.machine


def _running(machine: Machine, word: str) -> list[psutil.Process]:
    return [p for p in machine.processes() if any(word in arg for arg in p.cmdline())]


def _add_dead_node(laptop: _Laptop, machines: ExitStack) -> None:
    """The worst kind: it takes a connection and never says a word."""
    laptop.add_node("dead")
    server = laptop.servers["dead"]
    server.stop()
    laptop.ssh.cut()
    silent = machines.enter_context(socket.create_server(("127.0.0.1", server.port)))
    for _ in range(_STRANDED):
        laptop.agent.send("operator@dead")
    silent.settimeout(60)
    machines.enter_context(silent.accept()[0])


def _one_link(effort: Effort):
    with ExitStack() as machines:
        calm, troubled = _Laptop(machines), _Laptop(machines)
        calm.add_node("box")
        troubled.add_node("box")
        _add_dead_node(troubled, machines)
        arms = {
            (laptop, node): partial(laptop.deliver, node)
            for laptop in (calm, troubled)
            for node in ("box", None)
        }
        times = interleave(arms | {"ssh": partial(calm.fresh_login, "box")}, effort.rounds(25))
        calm.check_inboxes()
        troubled.check_inboxes()
        assert troubled.machine.json("status")["queue_depth"] == _STRANDED

    what = "send to the far mailbox, warm link"
    yield median_ms(what, times[calm, "box"], "a fresh ssh", times["ssh"], at_most_times(0.1))
    for what, node in (("remote", "box"), ("local", None)):
        beside, usual = times[troubled, node], times[calm, node]
        yield median_ms(
            f"{what} mail beside a dead node", beside, "usual", usual, at_most_times(1.2)
        )


def _many_links(effort: Effort):
    names = [f"node{n}" for n in range(max(2, effort.size(_NODES)))]
    with ExitStack() as machines:
        laptop = _Laptop(machines)
        laptop.add_node(names[0])
        with_one = resident_mb(laptop.worker)
        for name in names[1:]:
            laptop.add_node(name)
        times = interleave({"all": partial(laptop.deliver, *names)}, effort.rounds(9), rest=0.3)
        eventually(
            lambda: sum(n["connected"] for n in laptop.machine.json("node", "list")) == len(names)
        )
        grown = (resident_mb(laptop.worker) - with_one) / (len(names) - 1)
        clients = [p for p in laptop.worker.children() if p.name() == "ssh"]
        assert len(clients) == len(names), f"{len(clients)} ssh processes"
        unshared = sum(p.memory_full_info().uss for p in clients) / 1e6 / len(names)
        client = resident_mb(*clients) / len(names)
        far = laptop.servers[names[0]].sandbox
        session = resident_mb(*_running(far, "relay-session"))
        laptop.check_inboxes()

    yield median_ms(f"one message to each of {len(names)} nodes", times["all"])
    yield Figure("each further link: in the worker", grown, "MB")
    yield Figure("each link: its ssh, resident", client, "MB")
    yield Figure("each link: its ssh, not shared", unshared, "MB")
    yield Figure("each link: `relay-session` on the far side", session, "MB")


def measure(effort: Effort):
    yield from _one_link(effort)
    yield from _many_links(effort)
