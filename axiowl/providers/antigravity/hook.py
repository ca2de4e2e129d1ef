"""Antigravity's dialect of the hook command. The app, the IDE and `agy` share it."""

from axiowl.providers.antigravity import places
from axiowl.providers.plumbing import hook_notes
from axiowl.providers.plumbing.hook import Take, session_id_in

# The cap is not documented. This many continuations in a row are known to be honoured.
MAX_CONTINUATIONS = 8
CUT_SHORT = "antigravity-cut-short"  # notes of turns that did not end with an answer


def answer(event: str, payload: dict[str, object], take: Take) -> dict[str, object] | None:
    conversation_id = session_id_in(payload, "conversationId")
    data = places.data_dir_of(payload.get("artifactDirectoryPath"))
    provider = places.CLI if data and data.name == places.CLI_DATA else places.APP
    if event == "PreInvocation" and (text := take(provider, conversation_id)):
        return {"injectSteps": [{"userMessage": text}]}
    if event != "Stop":
        return None
    if payload.get("terminationReason") != "NO_TOOL_CALL" or payload.get("error"):
        hook_notes.leave(CUT_SHORT, conversation_id)
        return None
    continuations = payload.get("executionNum", 0)
    may_continue = isinstance(continuations, int) and continuations < MAX_CONTINUATIONS
    text = take(provider, conversation_id) if may_continue else None
    return {"decision": "continue", "reason": text} if text else None
