"""Stand-in sessions that note the instant at which a real edge's write reaches them."""

import json
import queue
import time

from benchmarks.plumbing.machine import Machine, check_once
from benchmarks.plumbing.mcp_client import McpClient
from tests.providers.claude import stand_in
from tests.rig import PATIENCE

UNPACED_ROUNDS = 27
"""With more, AxiOwl would begin to pace itself to Claude Code's limit."""

STORED_TURN = (
    f"{json.dumps(stand_in.said('Some words. ' * 150))}\n{json.dumps(stand_in.TURN_END)}\n"
)


class ClaudeStandIn(stand_in.StandIn):
    """Claude Code's record, inbox and transcript. It finishes a turn for each message at once."""

    def __init__(self, machine: Machine) -> None:
        self._arrivals: queue.SimpleQueue[tuple[str, float]] = queue.SimpleQueue()
        super().__init__(machine, pid=machine.spawn("sleep", 86400).pid)
        self.append(self.typed("Hello."), stand_in.said("Hello."), stand_in.TURN_END)

    def arrival(self, message_id: str) -> float:
        """When, by `time.time`, the next message came, which must be this one."""
        arrived, at = self._arrivals.get(timeout=PATIENCE)
        assert arrived == message_id, f"{arrived} came in place of {message_id}"
        return at

    def _read(self) -> None:
        while True:
            try:
                connection, _ = self._inbox.accept()
            except OSError:
                return
            with connection, connection.makefile("rb") as lines:
                for line in lines:
                    at, frame = time.time(), json.loads(line)
                    self.frames.append(frame)
                    turn = (stand_in.read(frame), stand_in.said("Done."), stand_in.TURN_END)
                    self.append(stand_in.queued(frame), *turn)
                    self._arrivals.put((frame["msg_id"], at))


class Correspondence:
    """A running worker, an MCP sender, and a stand-in that must get each message once."""

    def __init__(self, machine: Machine, session: ClaudeStandIn) -> None:
        self.machine, self._session, self._sent = machine, session, []
        machine.json("discover", "claude")
        self.worker = machine.start_worker()
        self.client = McpClient.as_mailbox(machine)

    def send(self) -> tuple[str, float]:
        """The message's id, and when, by `time.time`, it reached the session."""
        _, message_id = self.client.send(self._session.id)
        self._sent.append(message_id)
        return message_id, self._session.arrival(message_id)

    def check_each_came_once(self) -> None:
        check_once(self._sent, [frame["msg_id"] for frame in self._session.frames])
