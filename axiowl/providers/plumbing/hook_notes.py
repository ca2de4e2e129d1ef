"""When something last happened that a harness tells only its hooks. Standard library only."""

from pathlib import Path

from axiowl import paths


def folder(kind: str) -> Path:
    return paths.run_file(kind)


def leave(kind: str, name: str) -> None:
    paths.create_state_root()
    folder(kind).mkdir(mode=0o700, exist_ok=True)
    (folder(kind) / name).touch()


def left_at(kind: str, name: str) -> float:
    """The epoch time of that note; 0 if there is none."""
    try:
        return (folder(kind) / name).stat().st_mtime
    except FileNotFoundError:
        return 0.0
