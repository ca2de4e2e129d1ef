"""The page's words for the shared vocabulary. None may claim more than its term does."""

from typing import NamedTuple

from axiowl.model import MAILBOX, Json, Proof, Stage, State, Waiting

PROOFS: dict[str, str] = {
    Proof.NONE: "Stored",
    Proof.PROVIDER: "Accepted",
    Proof.TRANSCRIPT: "In transcript",
    Proof.TURN: "Turn ended",
    Proof.ACK: "Acknowledged",
    Proof.REPLY: "Answered",
}
_MAILBOX_PROOFS: dict[str, str] = {Proof.PROVIDER: "In mailbox", Proof.TRANSCRIPT: "Read"}

STATES: dict[str, str] = {
    State.ACCEPTED_BY_AXIOWL: "Not yet written",
    State.ACCEPTED_BY_PROVIDER: "Accepted",
    State.DEGRADED: "Degraded",
    State.UNKNOWN: "Unknown",
    State.FAILED: "Failed",
}

_STAGES: dict[str, str] = {
    Stage.ACCEPTED: "Received by AxiOwl",
    Stage.HANDOFF_STARTED: "Queued",
    Stage.HANDOFF_FAILED: "Worker did not start",
    Stage.WRITE_STARTED: "Write started",
    Stage.WRITE_SUCCEEDED: "Accepted by provider",
    Stage.WRITE_FAILED: "Write failed",
    Stage.WRITE_UNVERIFIED: "Written, unverified",
    Stage.WRITE_CUT_OFF: "Write cut off",
}
_FAILED_STAGES: dict[str, str] = {
    Stage.TARGET_RESOLVED: "Target not resolved",
    Stage.ROUTE_RESOLVED: "No route",
    Stage.TURN_ENDED: "Turn failed",
}

NEEDS: dict[str, str] = {
    Waiting.POLICY_HOLD: "Held by policy",
    Waiting.PERMISSION_MODE: "Needs consent",
    Waiting.EXTERNAL_POLICY: "External mail",
    Waiting.PROVIDER_HOLD: "Held by harness",
    Waiting.WORKER_UNAVAILABLE: "No worker",
}

BUTTONS = {"rebind_with_mail": "Rebind with mail", "start": "Start worker"}

# What cannot be taken back, or reaches further than the message in view, is asked about first.
QUESTIONS = {
    "abandon": "AxiOwl stops waiting for it, for good. If it was never written it has failed; "
    "if it was, it may still arrive.",
    "accept": "What its policy holds goes now, and so will later mail: other agents' too, even "
    "while this session bypasses approvals.",
    "rebind_with_mail": "The name and the waiting mail go to the conversation now in that "
    "window, which was not the one that the mail was written for.",
}
FOR_ALL_MAIL = "This applies to all the mail that waits for this agent."


class Mark(NamedTuple):
    """How far a message got, at a glance."""

    tone: str
    label: str
    rank: int


def spelled(term: str) -> str:
    return term.replace("_", " ").replace("-", " ")


def titled(term: str, words: dict[str, str]) -> str:
    return words.get(term) or spelled(term).capitalize()


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def stage(shown: Json) -> str:
    return titled(shown["stage"], _STAGES if shown["result"] == "ok" else _STAGES | _FAILED_STAGES)


def mark(row: Json) -> Mark:
    state, rank = row["state"], list(Proof).index(row["proof"])
    if state == State.FAILED:
        return Mark("bad", STATES[state], rank)
    if row["waiting"]:
        return Mark("warn", f"Waiting: {spelled(row['waiting'])}", rank)
    if state in (State.UNKNOWN, State.DEGRADED):
        return Mark("warn", STATES[state], rank)
    label = (PROOFS | _MAILBOX_PROOFS if row["provider"] == MAILBOX else PROOFS)[row["proof"]]
    if row["unanswered"]:
        return Mark("warn", f"{label}, no answer", rank)
    return Mark("good" if rank else "quiet", label, rank)


def given(row: Json) -> str:
    """What may be said of the visible body."""
    if row["state"] in (State.ACCEPTED_BY_PROVIDER, State.DEGRADED):
        return "was given"
    tenses = {State.FAILED: "would have been given", State.UNKNOWN: "may have been given"}
    return tenses.get(row["state"], "is to be given")
