"""The keys by which Claude Code's pipes on Windows admit their user's other processes.

Each listener leaves its key in `sessions/`, for its peers. Unlike the token that a session gives
its own commands, that key takes nothing past the session's inbound policy.
"""

import hashlib
import json
import os
import sys
from pathlib import Path

from axiowl.providers.plumbing.fields import object_in_file, text_at
from axiowl.system import files, process_facts

ARE_REQUIRED = sys.platform == "win32"


def _ending(address: str) -> str:
    return f".{hashlib.sha256(address.lower().encode()).hexdigest()}.key"


def read(root: Path, pid: int, address: str) -> str:
    """The key of that process's inbox; empty if it has left none."""
    return text_at(object_in_file(root / "sessions" / f"{pid}{_ending(address)}"), "peerToken")


def publish(root: Path, address: str) -> None:
    """Vouch for a pipe at which this process listens: Claude Code writes to no other."""
    withdraw(root, address)  # an earlier worker's
    pid = os.getpid()
    key = {"peerToken": os.urandom(16).hex(), "procStartFt": process_facts.start_stamp(pid)}
    files.replace(root / "sessions" / f"{pid}{_ending(address)}", json.dumps(key).encode())


def withdraw(root: Path, address: str) -> None:
    for file in root.glob(f"sessions/*{_ending(address)}"):
        file.unlink(missing_ok=True)
