"""Which process holds a file's `flock`. Only Linux tells."""

from contextlib import suppress
from pathlib import Path


def holders() -> dict[int, int]:
    """The pid of each exclusive holder, by the inode of its file. It can take milliseconds."""
    found = {}
    with suppress(OSError):
        for line in Path("/proc/locks").read_text().splitlines():
            match line.split():
                case [_, "FLOCK", _, "WRITE", pid, file, *_]:
                    found[int(file.rpartition(":")[2])] = int(pid)
    return found
