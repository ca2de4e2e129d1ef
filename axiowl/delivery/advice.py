"""What each state, proof level and waiting reason means, and what to do about it."""

import shlex

from axiowl.model import Proof, State, Waiting
from axiowl.store.models import Message

# Each is what is so, then the next step.
_WAITING: dict[str, tuple[str, str]] = {
    Waiting.WORKER_UNAVAILABLE: (
        "no worker is running",
        "Run `axiowl worker start`; if that fails, `axiowl worker run` shows why.",
    ),
    Waiting.NODE_UNREACHABLE: (
        "there is no link to the recipient's machine",
        "It goes when the link is back. `axiowl node verify --id {node}` shows what is wrong.",
    ),
    Waiting.SESSION_CLOSED: (
        "the recipient's session is closed",
        "It goes when the session reopens (`axiowl launch {provider} -n {to}`), "
        "or without a window after `axiowl policy {to} --when-closed resume`.",
    ),
    Waiting.SESSION_NOT_READY: (
        "the recipient's session cannot take mail just now",
        "It goes by itself when it can. If this lasts, run `axiowl doctor`.",
    ),
    Waiting.NEXT_TURN: (
        "the recipient cannot be woken, and takes mail when a turn ends",
        "Type any prompt in that session.",
    ),
    Waiting.POLICY_HOLD: (
        "the recipient is disabled or its policy holds mail",
        "Run `axiowl resolve {id} release`, or for all its mail `axiowl policy {to} accept` "
        "(`axiowl registry enable {to}` if it is disabled).",
    ),
    Waiting.BEHIND_UNCERTAIN_HANDOFF: (
        "an earlier write to this recipient was cut off",
        "`axiowl status` names it. Look in the session, then `axiowl resolve THAT_ID abandon`.",
    ),
    Waiting.BEHIND_EARLIER_MESSAGE: (
        "an earlier message goes first",
        "`axiowl list messages --agent {to}` shows what is ahead of it.",
    ),
    Waiting.PERMISSION_MODE: (
        "the recipient runs with approvals bypassed, so an agent's mail needs the owner's consent",
        "Run `axiowl resolve {id} release`, or for all its mail `axiowl policy {to} accept`.",
    ),
    Waiting.EXTERNAL_POLICY: (
        "the recipient does not take this mail from another machine",
        "Run `axiowl resolve {id} release`, or `axiowl external {to} all`.",
    ),
    Waiting.LOOP_GUARD: (
        "agents have passed messages on too many times with no person involved",
        "If the work is real, `axiowl resolve {id} release`; else `axiowl resolve {id} abandon`.",
    ),
    Waiting.BINDING_CONFLICT: (
        "its conversation has been replaced by another in the recipient's window",
        "Reopen the conversation, or move the mail: `axiowl registry rebind {to} --with-mail`.",
    ),
    Waiting.PROVIDER_HOLD: (
        "the harness has the message and holds it",
        "Look at the recipient's window: it may want an approval, or a prompt after an interrupt.",
    ),
}

# Each is what it proves, then what it does not.
PROOFS: dict[str, tuple[str, str]] = {
    Proof.NONE: ("AxiOwl stored and routed it.", "That the recipient has it."),
    Proof.PROVIDER: ("The provider took it for this recipient.", "That anybody has read it."),
    Proof.TRANSCRIPT: (
        "Its text stands in the recipient's own history.",
        "That the recipient has finished with it.",
    ),
    Proof.TURN: ("The turn that read it has ended.", "That the recipient did what it asks."),
    Proof.ACK: ("The recipient acknowledged it.", "That the recipient did what it asks."),
    Proof.REPLY: ("The recipient answered it.", "That the answer is right."),
}


def meaning(waiting: str) -> str:
    return _WAITING[waiting][0]


def step_while_waiting(message: Message, waiting: str, to: str) -> str:
    if message.node_id and waiting not in (Waiting.NODE_UNREACHABLE, message.hold):
        return f"On {message.node_id}, `axiowl status {message.short_id}` says what to do."
    return _WAITING[waiting][1].format(
        id=message.short_id,
        to=shlex.quote(to),
        provider=message.provider,
        node=message.node_id,
    )


def claims(message: Message) -> tuple[str, str]:
    """What the evidence proves, and what it does not."""
    if message.state == State.FAILED:
        return "It was not delivered, and will not be.", ""
    if message.state == State.UNKNOWN:
        return "It was written, or may have been.", "That it arrived, or that it did not."
    return PROOFS[message.proof]
