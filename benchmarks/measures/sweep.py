"""Every other command and tool, on small and large inputs. A miss grows faster than its job.

A job that does not grow with the input may take 1.5 times as long on the large one, or 5 ms more.
A job that does may grow as the input does.
"""

import shlex
import statistics
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import count
from string import Formatter
from typing import NamedTuple

from benchmarks.plumbing import stores
from benchmarks.plumbing.figures import at_most_over, at_most_times, median_ms
from benchmarks.plumbing.machine import Machine, new_body
from benchmarks.plumbing.mcp_client import McpClient
from benchmarks.plumbing.sweep_cases import CASES, Case
from benchmarks.plumbing.timing import Effort, interleave
from tests.core import folder_harness
from tests.core.folder_harness import FolderSession
from tests.relay.machines import Client, Server
from tests.rig import programs

_FLAT, _NOISE_MS = 1.5, 5


class Size(NamedTuple):
    messages: int
    agents: int
    waiting: int
    body: int


class _Scene:
    """One machine's inputs. Each `{name}` in a case is the method of that name, called afresh."""

    def __init__(self, machines: ExitStack, size: Size) -> None:
        self._size, self._numbers = size, count()
        self._machine = machine = machines.enter_context(Machine())
        stores.give(machine, size.messages, size.agents)
        folder_harness.provide(machine)
        machine.provide(programs.CODEX)  # something for `install` to set up
        machine.directory("home/.codex")
        self._ssh, self._server = Client(machine), Server(machines.enter_context(Machine())).start()
        self._ssh.link(self._server)
        closed = FolderSession(machine.home, "closed", condition="closed")
        self._own = FolderSession(machine.home, "own")
        machine.json("discover", "folder")
        machine.start_worker()
        self._mailbox = McpClient.as_mailbox(machine, "agent-0")
        self._peer = McpClient.as_mailbox(machine, "agent-1")
        identity = {"client": "folder-client", "meta": {"session": self._own.id}}
        self._session = McpClient(machine, "axiowl", "mcp", **identity)
        for _ in range(size.waiting):
            self._mailbox.send(closed.id)
        limit = f"max_created_agents = 1000\nmax_waiting = {2 * size.waiting + 1000}\n"
        (machine.state / "config.toml").write_text(limit)

    def time(self, case: Case) -> float:
        names = {name for line in case.lines for _, name, *_ in Formatter().parse(line) if name}
        values = {name: getattr(self, name)() for name in names}
        *before, timed = ([word.format(**values) for word in shlex.split(w)] for w in case.lines)
        for words in before:
            self._machine.timed("axiowl", *words)
        expect = case.expect.format(**values)
        if not case.is_tool:
            stdin = self.body() if "--stdin" in timed else ""
            return self._machine.timed("axiowl", *timed, stdin=stdin, expect=expect).ms
        client = self._session if case.as_session else self._mailbox
        ms, output = client.call(timed[0], **dict(word.split("=", 1) for word in timed[1:]))
        assert expect in output, f"{timed[0]} did not answer {expect!r}: {output[:500]}"
        return ms

    def name(self) -> str:
        return f"name{next(self._numbers)}"

    def body(self) -> str:
        return new_body(self._size.body)

    def sent(self) -> str:
        return self._delivered(self._mailbox, "agent-2")

    def received(self) -> str:
        return self._delivered(self._peer, "agent-0")

    def received_body(self) -> str:
        return self._delivered(self._peer, "agent-0", self.body())

    def waiting(self) -> str:
        return self._mailbox.send("closed")[1]

    def session(self) -> str:
        return FolderSession(self._machine.home, condition="closed").id

    def port(self) -> str:
        return str(self._server.port)

    def key(self) -> str:
        return str(self._ssh.key)

    def _delivered(self, sender: McpClient, to: str, body: str = "") -> str:
        _, message_id = sender.send(to, body)
        self._machine.stage_times([message_id])
        return message_id


def measure(effort: Effort):
    few = Size(messages=1000, agents=40, waiting=50, body=200)
    large = (stores.MESSAGES, stores.AGENTS, 5000)
    many = Size(*map(effort.size, large), body=256 * 1024)
    with ExitStack() as machines:
        small, big = (_Scene(machines, size) for size in (few, many))
        for case in CASES:
            arms = {scene: partial(scene.time, case) for scene in (small, big)}
            rounds = 1 if case.grows_with in ("messages", "agents") else effort.rounds(3)
            times = interleave(arms, rounds, warm_up=int(case.is_tool))
            figure = median_ms(case.title, times[big], "small", times[small])
            yield replace(figure, target=_target(case, few, many, times[small]), samples=())


def _target(case: Case, few: Size, many: Size, small_times: list[float]):
    if case.grows_with:
        return at_most_times(getattr(many, case.grows_with) / getattr(few, case.grows_with))
    is_brief = statistics.median(small_times) * (_FLAT - 1) < _NOISE_MS
    return at_most_over(_NOISE_MS) if is_brief else at_most_times(_FLAT)
