"""The test's side of the stand-in harness `folder`, for faults that real ones cannot stage."""

import os
import uuid
from contextlib import contextmanager
from pathlib import Path

from tests.core.folder_harness.site.folder_edge import append, read_state, set_state
from tests.rig import eventually
from tests.rig.harness import read_json_lines

SITE = Path(__file__).parent / "site"


def provide(sandbox):
    """Make the provider known to every `axiowl` that the sandbox starts."""
    before = sandbox.env.get("PYTHONPATH")
    sandbox.env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(SITE), before]))


class FolderSession:
    """`mode` chooses what a write does: finish a turn (None), `turn` (leave it running),
    `queue`, `silent`, `refuse`, `break`, `not_now` or `no_route`."""

    def __init__(self, home, title=None, session_id=None, **state):
        self.id = session_id or str(uuid.uuid4())
        self.folder = Path(home) / ".folder" / self.id
        self.folder.mkdir(parents=True)
        self.set(**{"condition": "idle", "title": title, **state})

    def set(self, **state):
        set_state(self.folder, **state)

    @property
    def state(self):
        return read_state(self.folder)

    @property
    def shell(self):
        """The environment of a command that this session runs."""
        return {"FOLDER_SESSION": self.id}

    def received(self):
        """Every write that reached it: the judge of how often, and in what order."""
        path = self.folder / "received.jsonl"
        return read_json_lines(path) if path.exists() else []

    def ids(self):
        return [row["id"] for row in self.received()]

    def texts(self):
        return [row["text"] for row in self.received()]

    def show(self, message_id, seen, **more):
        """Add a row about a message to its transcript."""
        append(self.folder / "transcript.jsonl", {"id": message_id, "seen": seen, **more})

    @contextmanager
    def paused_at(self, point):
        """Stop the edge at `route`, `before_write` or `after_write`. Yields a waiter for that."""
        (self.folder / f"pause-{point}").touch()
        try:
            yield lambda: eventually(
                (self.folder / f"reached-{point}").exists, f"the edge at {point}"
            )
        finally:
            (self.folder / f"pause-{point}").unlink()
