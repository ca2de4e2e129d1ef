"""Cursor's dialect of the hook command. The editor and the CLI share it."""

import json

from axiowl.providers.cursor import notes, places
from axiowl.providers.plumbing.hook import Take, session_id_in
from axiowl.providers.plumbing.recognising import is_letter


def answer(event: str, payload: dict[str, object], take: Take) -> dict[str, object]:
    chat_id = session_id_in(payload, "conversation_id")
    if event == "beforeSubmitPrompt":
        if not is_letter(str(payload.get("prompt"))):
            notes.note_prompt(chat_id)
        return {"continue": True}
    if event == "preToolUse":
        _note_call(chat_id, str(payload.get("tool_name")), payload.get("tool_input"))
    elif event == "stop":
        notes.forget_calls(chat_id)
        # `install` lifts the cap on follow-ups, so only the status can forbid one.
        if payload.get("status") == "completed":
            text = take(places.EDITOR, chat_id) or take(places.CLI, chat_id)
            return {"followup_message": text} if text else {}
    return {}


def _note_call(chat_id: str, tool: str, arguments: object) -> None:
    if tool.startswith("MCP:axiowl_"):
        given = json.loads(arguments) if isinstance(arguments, str) else arguments
        notes.note_call(chat_id, tool.removeprefix("MCP:"), given or {})
