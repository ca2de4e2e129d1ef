"""Which letters Claude Code is holding, kept on disk for the next worker.

It tells the end of a hold only to the very process that wrote the letter.
"""

from pathlib import Path

from axiowl import paths


def _note(message_id: str) -> Path:
    return paths.run_file(f"claude-holds-{message_id}")


def is_held(message_id: str) -> bool:
    return _note(message_id).exists()


def remember(message_id: str) -> None:
    _note(message_id).touch()


def forget(message_id: str) -> None:
    _note(message_id).unlink(missing_ok=True)
