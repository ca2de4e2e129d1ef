"""Small notes that hooks and edges keep about sessions. Standard library only."""

import time
from contextlib import suppress
from pathlib import Path

from axiowl import paths

_WOKEN = "woken"
_WAKING_SECONDS = 30
_KEPT_SECONDS = 30 * 86400


def folder(kind: str) -> Path:
    return paths.run_file(kind)


def leave(kind: str, name: str, content: str = "") -> None:
    paths.create_state_root()
    folder(kind).mkdir(mode=0o700, exist_ok=True)
    if not (note := folder(kind) / name).exists():
        forget_older(kind, _KEPT_SECONDS)
    note.write_text(content, encoding="utf-8")
    note.touch()  # not every system dates a file anew when nothing is written to it


def forget_older(kind: str, seconds: float) -> None:
    for note in folder(kind).glob("*"):
        with suppress(FileNotFoundError):
            if time.time() - note.stat().st_mtime > seconds:
                note.unlink()


def left_at(kind: str, name: str) -> float:
    """The epoch time of that note; 0 if there is none."""
    try:
        return (folder(kind) / name).stat().st_mtime
    except FileNotFoundError:
        return 0.0


def note_waking(session_id: str) -> None:
    """A route is about to put mail in the harness's own queue, which a hook could overtake."""
    leave(_WOKEN, session_id)


def is_being_woken(session_id: str) -> bool:
    return time.time() - left_at(_WOKEN, session_id) < _WAKING_SECONDS
