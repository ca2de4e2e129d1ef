"""What Cursor tells only its hooks, kept in the state root for the edges.

An MCP call names no chat, but the `preToolUse` hook sees the same tool and arguments just before
it, with the chat's id. Hooks import this, so it stays on the standard library.
"""

import json
import os
import sys
from collections.abc import Mapping
from contextlib import suppress

from axiowl.providers.plumbing import hook_notes

_PROMPTS, _CALLS = "cursor-prompts", "cursor-calls"
_CALL_SECONDS = 600  # the user may be asked to approve between the hook and the call


def note_prompt(chat_id: str) -> None:
    hook_notes.leave(_PROMPTS, chat_id)


def prompted_since(chat_id: str, since: float) -> bool:
    return hook_notes.left_at(_PROMPTS, chat_id) > since


def _digest(tool: str, arguments: object) -> str:
    import hashlib

    return hashlib.sha256(json.dumps([tool, arguments], sort_keys=True).encode()).hexdigest()[:32]


def _as_misread(arguments: Mapping[str, object]) -> dict[str, object]:
    """Windows PowerShell 5.1, which passes Cursor's payload on, takes its UTF-8 for ANSI."""
    misread = dict(arguments)
    if sys.platform == "win32":
        for name, value in arguments.items():
            if isinstance(value, str):
                misread[name] = value.encode(errors="replace").decode("mbcs", "replace")
    return misread


def note_call(chat_id: str, tool: str, arguments: object) -> None:
    hook_notes.leave(_CALLS, f"{_digest(tool, arguments)}.{chat_id}.{os.urandom(4).hex()}")


def forget_calls(chat_id: str) -> None:
    """Its turn is over, so a call that was announced and then denied will never come."""
    for note in hook_notes.folder(_CALLS).glob(f"*.{chat_id}.*"):
        note.unlink(missing_ok=True)


def claim_call(tool: str, arguments: Mapping[str, object]) -> str | None:
    """The chat that announced this very call, once. None if no chat did, or several did."""
    hook_notes.forget_older(_CALLS, _CALL_SECONDS)
    digests = {_digest(tool, seen) for seen in (dict(arguments), _as_misread(arguments))}
    announced = [note for d in digests for note in hook_notes.folder(_CALLS).glob(f"{d}.*.*")]
    chats = {note.name.split(".")[1] for note in announced}
    if len(chats) != 1:
        return None
    for note in announced:
        with suppress(FileNotFoundError):  # a parallel call of the same chat took it
            note.unlink()
            return chats.pop()
    return None
