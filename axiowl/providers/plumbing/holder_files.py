"""The files through which an edge and a holder talk. They lie in the owner-only state root."""

from pathlib import Path
from typing import NamedTuple

from axiowl.model import Json
from axiowl.system import locks, process_facts


class Order(NamedTuple):
    argv: list[str]
    cwd: str
    lock: str
    until: list[Json]
    quiet_seconds: float


class RunFiles:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # Locks that show who is alive.
        self.starter = folder / "starter.lock"
        self.holder = folder / "holder.lock"
        # From the edge.
        self.order = folder / "order.json"
        self.input = folder / "input"  # numbered pieces of stdin, each deleted as it is read
        self.kept = folder / "kept"
        self.close = folder / "close"
        self.stop = folder / "stop"
        self.discard = folder / "discard"
        self.bell = folder / "bell"
        # From the holder.
        self.started = folder / "started.json"
        self.output = folder / "stdout"
        self.errors = folder / "stderr"
        self.exit = folder / "exit"


def publish(path: Path, content: bytes) -> None:
    """Write a file so that a reader sees all of it or none."""
    draft = path.with_name(f".{path.name}")
    draft.write_bytes(content)
    draft.replace(path)


class SessionLock:
    """A holder's lock, with a note of its program in case that outlives a killed holder."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.note = path.with_name(f"{path.name}.pid")

    def is_held(self) -> bool:
        return locks.is_held(self.path) or self.program_runs()

    def note_program(self, pid: int) -> None:
        publish(self.note, f"{pid} {process_facts.born(pid)}".encode())

    def program_runs(self) -> bool:
        try:
            pid, born = self.note.read_text().split()
        except (FileNotFoundError, ValueError):
            return False
        return born != "None" and str(process_facts.born(int(pid))) == born
