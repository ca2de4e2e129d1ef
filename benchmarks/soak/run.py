"""The run: a storm for four fifths of the messages, then calm, in which growth would show."""

import json
import threading
import time
from collections import Counter
from contextlib import suppress
from random import Random
from typing import Any

import psutil

from benchmarks.soak import checker
from benchmarks.soak.faults import Clock, SmallDisk
from benchmarks.soak.senders import CliSender, McpSender, Sender
from tests.core import folder_harness
from tests.rig import Sandbox, eventually

_RECIPIENTS = 8
_STORM = 0.8
_BACKLOG = 2000
_GROWTH = {"megabytes": 12, "files": 3 * _RECIPIENTS * 2}  # threads may still be starting


class Soak:
    def __init__(self, sandbox: Sandbox, messages: int, kills: int, seed: int) -> None:
        self.sandbox, self.messages, self.kills, self.seed = sandbox, messages, kills, seed
        self.disk = SmallDisk(sandbox, (128 << 20) + 6000 * messages)
        self.clock = Clock(sandbox)
        folder_harness.provide(sandbox)
        self.recipients = {
            name: folder_harness.FolderSession(sandbox.home, name)
            for name in (f"r{number}" for number in range(_RECIPIENTS))
        }
        # The first is never killed, so that a leak in an MCP server has time to show.
        self.senders: list[Sender] = [McpSender(sandbox, f"mcp{number}") for number in range(3)]
        self.senders += [CliSender(sandbox, f"cli{number}") for number in range(2)]
        self.done: Counter[str] = Counter()
        self.allowed = 0  # senders pause here, so that the faults are spread over the whole run

    def run(self) -> dict[str, Any]:
        self.sandbox.json("discover", "folder")
        for sender in self.senders:
            self.sandbox.json(
                "registry", "add-agent", "--name", sender.name, "--provider", "mailbox"
            )
        started = time.monotonic()
        threads = [threading.Thread(target=self._send, args=[s], daemon=True) for s in self.senders]
        for thread in threads:
            thread.start()
        self._storm(Random(self.seed))
        early = self._calm_until(int(self.messages * (_STORM + (1 - _STORM) / 3)))
        late = self._calm_until(self.messages)
        for thread in threads:
            thread.join()
        self._drain(0)
        return self._verdict(early, late) | {"seconds": round(time.monotonic() - started)}

    def _accepted(self) -> int:
        return sum(self.done[sender.name] for sender in self.senders)

    def _send(self, sender: Sender) -> None:
        choose = Random(f"{self.seed} {sender.name}").choice
        while self._accepted() < self.messages:
            if self._accepted() >= self.allowed:
                time.sleep(0.005)
            elif sender.send(choose(list(self.recipients))).outcome == "receipt":
                self.done[sender.name] += 1
            else:
                time.sleep(0.02)

    def _reach(self, count: int) -> None:
        eventually(
            lambda: self._accepted() >= count, f"{count} receipts", timeout=600, interval=0.002
        )

    def _storm(self, random: Random) -> None:
        stretch = self.messages * _STORM / self.kills
        for number in range(self.kills):
            self.allowed = int((number + 1.5) * stretch)
            self._reach(int((number + random.random()) * stretch))
            while not self._kill(random.choice([None, None, None, None, *self.senders[1:]])):
                self.allowed += 1
                time.sleep(0.01)
            if number % 10 == 3:
                self.disk.fill()
                self.allowed += 200
                time.sleep(random.uniform(0.3, 1.5))
                self.disk.free()
                self.done["full disks"] += 1
            if number % 5 == 1:
                self.clock.jump(random.randint(-3 * 3600, 3 * 3600))
                self.done["clock jumps"] += 1
            if number % 10 == 9:
                self._drain(_BACKLOG)

    def _kill(self, sender: Sender | None) -> bool:
        """Kill that sender's process, or with None the worker, if there is one."""
        if sender:
            killed = sender.kill()
        elif killed := bool(worker := self._worker()):
            with suppress(psutil.NoSuchProcess):
                worker.kill()
        self.done["killed senders" if sender else "killed workers"] += killed
        return killed

    def _worker(self) -> psutil.Process | None:
        with suppress(OSError, ValueError, psutil.Error):
            pid = json.loads((self.sandbox.state / "run" / "worker.json").read_bytes())["pid"]
            return next((p for p in self.sandbox.processes() if p.pid == pid), None)
        return None

    def _drain(self, backlog: int) -> None:
        """Do the owner's part, giving up cut-off writes, until little enough waits."""

        def is_short() -> bool:
            status = self.sandbox.json("status")
            for need in status["needs_owner"]:
                if need["kind"] == "uncertain_handoff":
                    self.sandbox.axiowl("resolve", need["message_id"], "abandon")
                elif need["kind"] == "worker_unavailable":
                    self.sandbox.axiowl("worker", "start")
            return bool(status["queue_depth"] <= backlog)

        eventually(is_short, "the queue to drain", timeout=600, interval=0.3)

    def _calm_until(self, count: int) -> dict[str, dict[str, float]]:
        while self._accepted() < count:
            self.allowed = min(count, self._accepted() + _BACKLOG)
            self._reach(self.allowed)
            self._drain(0)
        self.sandbox.json("worker", "start")
        server = self.senders[0].process
        watched = {"worker": self._worker(), "mcp": psutil.Process(server.pid) if server else None}
        return {
            name: {"megabytes": round(p.memory_info().rss / 1e6, 1), "files": p.num_fds()}
            for name, p in watched.items()
            if p
        }

    def _verdict(self, early: dict[str, Any], late: dict[str, Any]) -> dict[str, Any]:
        sends = [send for sender in self.senders for send in sender.sends]
        self.sandbox.json("worker", "stop")
        history = self.sandbox.json("list", "messages", "--limit", "0", timeout=900)
        held = {name: session.texts() for name, session in self.recipients.items()}
        faults = checker.faults(sends, history, held)
        faults += [
            f"growth: {name} went from {early[name][what]} to {late[name][what]} {what}"
            for name in ("worker", "mcp")
            for what, allowed in _GROWTH.items()
            if late[name][what] - early[name][what] > allowed
        ]
        return {
            "faults": faults,
            "sends": Counter(send.outcome for send in sends),
            "states": Counter(row["state"] for row in history if not row["notice"]),
            "done": self.done,
            "early in the calm": early,
            "at the end": late,
        }
