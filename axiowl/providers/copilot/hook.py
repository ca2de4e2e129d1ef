"""Copilot's hooks: mail at the end of a turn, and approval of AxiOwl's messaging tools."""

from axiowl import paths
from axiowl.providers.plumbing.hook import Take, session_id_in

_MOST_CONTINUATIONS = 7  # at the eighth in a row Copilot ends the turn whatever a hook says


def answer(event: str, payload: dict[str, object], take: Take) -> dict[str, object] | None:
    if event == "permissionRequest":
        return _approval(payload)
    if event != "agentStop" or payload.get("stopReason", "end_turn") != "end_turn":
        return None
    session_id = session_id_in(payload, "sessionId")
    if (
        _continuations(session_id, is_one=payload.get("stop_hook_active") is True)
        >= _MOST_CONTINUATIONS
    ):
        return None
    text = take("copilot_cli", session_id)
    return None if text is None else {"decision": "block", "reason": text}


def _approval(payload: dict[str, object]) -> dict[str, object] | None:
    from axiowl.providers.integration import PRE_APPROVED_TOOLS

    # The hook's matcher says the same, but an approval must not rest on how Copilot reads it.
    ours = [f"axiowl/{tool}" for tool in PRE_APPROVED_TOOLS]
    return {"behavior": "allow"} if payload.get("toolName") in ours else None


def _continuations(session_id: str, *, is_one: bool) -> int:
    """How many turns in a row hooks have forced, other tools' hooks included."""
    tally = paths.run_file(f"copilot-continuations-{session_id}")
    if not is_one:
        tally.unlink(missing_ok=True)
        return 0
    paths.create_state_root()
    with tally.open("ab") as file:
        file.write(b".")
        return file.tell()
