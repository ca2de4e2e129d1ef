"""A stand-in harness whose sessions are folders, so that a test can set and see everything."""

import json
import sys
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

from axiowl.errors import AxiOwlError
from axiowl.model import Condition
from axiowl.providers.edge import Edge, NotNow, Presence, Problem, Report, Route, Seen, Session
from axiowl.providers.integration import Integration
from axiowl.providers.plumbing import jsonl

PRESENCE = ("waiting", "bypassed", "seat", "fresh_since", "pid")


def append(path, row):
    with path.open("ab") as file:
        file.write(json.dumps(row).encode() + b"\n")


def read_state(folder):
    return next(jsonl.rows_backwards(folder / "state.jsonl"))


def set_state(folder, **values):
    known = read_state(folder) if (folder / "state.jsonl").exists() else {}
    append(folder / "state.jsonl", known | values)


def pause_at(folder, point):
    """Wait here for as long as the test says, having told it that we have come."""
    if (folder / f"pause-{point}").exists():
        (folder / f"reached-{point}").touch()
    while (folder / f"pause-{point}").exists():
        time.sleep(0.01)


class FolderEdge(Edge):
    resumable = True
    max_text_bytes = 230_000

    def home_path(self, env):
        return Path(env["HOME"]) / ".folder"

    def stored(self, home, since):
        for folder in home.path.iterdir():
            try:
                state = read_state(folder)
            except StopIteration:
                yield Problem(str(folder), "its state is damaged")
                continue
            facts = {key: state.get(key) for key in ("title", "workspace", "no_route")}
            yield Session("folder", folder.name, **facts, retired=state.get("retired", False))

    def live(self, home):
        for found in self.stored(home, 0):
            if isinstance(found, Session):
                presence = self._presence(home.path / found.session_id)
                if presence.condition != Condition.CLOSED:
                    yield found._replace(presence=presence)

    def look(self, target):
        folder = target.home.path / target.session_id
        return self._presence(folder) if folder.exists() else Presence(Condition.CLOSED)

    def _presence(self, folder):
        state = read_state(folder)
        return Presence(Condition(state["condition"]), **{key: state.get(key) for key in PRESENCE})

    def mark(self, target):
        return {"offset": jsonl.size_of(target.home.path / target.session_id / "transcript.jsonl")}

    @contextmanager
    def route(self, target, presence):
        folder = target.home.path / target.session_id
        pause_at(folder, "route")
        state = read_state(folder)
        if state.get("mode") == "not_now":
            raise NotNow("the user is typing")
        if state.get("mode") == "no_route":
            raise AxiOwlError("the session cannot be opened")
        resumed = presence.condition in (Condition.CLOSED, Condition.UNKNOWN)
        yield Route(
            "resume" if resumed else "append",
            lambda letter: self._write(folder, letter, state.get("mode"), resumed),
            self.mark(target),
            state.get("resume_loses") if resumed else None,
        )

    def _write(self, folder, letter, mode, resumed):
        pause_at(folder, "before_write")
        if mode == "refuse":
            return [Report(Seen.REFUSED, "its inbound policy refuses")]
        row = {"id": letter.message_id, "text": letter.text}
        append(folder / "received.jsonl", row | {"resumed": resumed})
        if mode == "break":
            raise ConnectionResetError("the socket broke")
        if mode == "silent":
            return [Report(Seen.UNVERIFIED)]
        if mode != "queue":
            append(folder / "transcript.jsonl", row | {"seen": "IN_TRANSCRIPT"})
        if mode is None:
            append(folder / "transcript.jsonl", row | {"seen": "TURN_ENDED", "words": "Done."})
        pause_at(folder, "after_write")
        return [Report(Seen.ACCEPTED)]

    def observe(self, target, letter, mark):
        transcript = target.home.path / target.session_id / "transcript.jsonl"
        rows = jsonl.new_rows(transcript, mark, letter.message_id.encode())
        ours = (row for row in rows if row["id"] == letter.message_id)
        return [
            Report(Seen[row["seen"]], row.get("detail", ""), row.get("words", "")) for row in ours
        ]

    def withdraw(self, target, letter, mark):
        return read_state(target.home.path / target.session_id).get("mode") == "queue"

    def prompted_since(self, target, since):
        return read_state(target.home.path / target.session_id).get("prompted_at", 0) > since

    def identify(self, caller):
        return caller.meta.get("session")

    def create(self, home, name, workspace):
        folder = home.path / str(uuid.uuid4())
        folder.mkdir(parents=True)
        set_state(folder, condition="closed", title=name, workspace=str(workspace))
        return Session("folder", folder.name, name, str(workspace))

    def rename(self, target, name):
        folder = target.home.path / target.session_id
        if read_state(folder).get("mode") == "no_route":
            raise AxiOwlError("the session cannot be opened")
        set_state(folder, title=name)

    def open_command(self, target, args):
        return [sys.executable, "-c", "import sys; print(*sys.argv[1:])", target.session_id, *args]


class FolderIntegration(Integration):
    title = "Folder stand-in"
    tested_version = "1"

    def present(self, env):
        return False

    def changes(self, site):
        return ()
