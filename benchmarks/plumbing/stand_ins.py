"""Stand-in sessions that note the instant at which a real edge's write reaches them."""

import json
import queue
import time

from benchmarks.plumbing.machine import Machine
from tests.providers.claude import stand_in
from tests.rig import PATIENCE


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

    def ids(self) -> list[str]:
        return [frame["msg_id"] for frame in self.frames]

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
