"""The vocabulary that every layer shares. The spellings are public."""

from enum import StrEnum
from typing import Any

Json = dict[str, Any]

OPERATOR = "operator"
LOCAL_NODE = "local"
MAILBOX = "mailbox"
REMOTE = "remote"
FETCH = "fetch"  # the `method` of a message that its recipient took itself


class Condition(StrEnum):
    IDLE = "idle"
    BUSY = "busy"
    BLOCKED = "blocked"
    OPEN = "open"
    CLOSED = "closed"
    UNSTARTED = "unstarted"
    INACTIVE = "inactive"
    BINDING_CONFLICT = "binding-conflict"
    UNKNOWN = "unknown"


REACHABLE = (Condition.IDLE, Condition.BUSY, Condition.BLOCKED, Condition.OPEN)
RUNNING = (*REACHABLE, Condition.INACTIVE)


class State(StrEnum):
    ACCEPTED_BY_AXIOWL = "accepted_by_axiowl"
    ACCEPTED_BY_PROVIDER = "accepted_by_provider"
    DEGRADED = "degraded"
    FAILED = "failed"
    UNKNOWN = "unknown"


class Proof(StrEnum):
    NONE = "none"
    PROVIDER = "provider"
    TRANSCRIPT = "transcript"
    TURN = "turn"
    ACK = "ack"
    REPLY = "reply"


_PROOF_RANK: dict[str, int] = {level: rank for rank, level in enumerate(Proof)}


def proves(held: str, wanted: str) -> bool:
    """Whether proof `held` is at least as high as `wanted`."""
    return _PROOF_RANK[held] >= _PROOF_RANK[wanted]


class Waiting(StrEnum):
    WORKER_UNAVAILABLE = "worker_unavailable"
    NODE_UNREACHABLE = "node_unreachable"
    SESSION_CLOSED = "session_closed"
    SESSION_NOT_READY = "session_not_ready"
    NEXT_TURN = "next_turn"
    POLICY_HOLD = "policy_hold"
    BEHIND_UNCERTAIN_HANDOFF = "behind_uncertain_handoff"
    BEHIND_EARLIER_MESSAGE = "behind_earlier_message"
    PERMISSION_MODE = "permission_mode"
    EXTERNAL_POLICY = "external_policy"
    LOOP_GUARD = "loop_guard"
    BINDING_CONFLICT = "binding_conflict"
    PROVIDER_HOLD = "provider_hold"


class Phase(StrEnum):
    """Where a message is in AxiOwl's custody. Only a queued one can ever be written."""

    QUEUED = "queued"
    WRITING = "writing"
    UNCERTAIN = "uncertain"  # the write was cut off; later mail waits
    WATCHING = "watching"  # written; more proof is expected
    TRANSIT = "transit"  # handed to another node, which has not yet said that it holds it
    RELAYED = "relayed"  # another node holds it and reports on it
    LINGERING = "lingering"  # expired or abandoned after its write; late proof still counts
    DONE = "done"


class Stage(StrEnum):
    ACCEPTED = "accepted"
    TARGET_RESOLVED = "target_resolved"
    ROUTE_RESOLVED = "route_resolved"
    HANDOFF_STARTED = "delivery_worker_handoff_started"
    HANDOFF_FAILED = "delivery_worker_handoff_failed"
    WAITING = "waiting"
    RELEASED = "released"
    REBOUND = "rebound"
    NODE_HANDOFF_STARTED = "node_handoff_started"
    NODE_ACCEPTED = "node_accepted"
    WRITE_STARTED = "provider_write_started"
    WRITE_SUCCEEDED = "provider_write_succeeded"
    WRITE_FAILED = "provider_write_failed"
    WRITE_UNVERIFIED = "provider_handoff_started_unverified"
    WRITE_CUT_OFF = "provider_write_cut_off"
    PROVIDER_HELD = "provider_held"
    PROVIDER_RELEASED = "provider_released"
    MISDELIVERED = "seen_in_wrong_session"
    DEGRADED = "degraded"
    IN_TRANSCRIPT = "seen_in_transcript"
    TURN_ENDED = "turn_ended"
    ACKNOWLEDGED = "acknowledged"
    REPLIED = "replied"
    UNANSWERED = "unanswered"
    REFUSED = "refused"
    EXPIRED = "expired"
    ABANDONED = "abandoned"


class Policy(StrEnum):
    ACCEPT = "accept"
    HOLD = "hold"
    REFUSE = "refuse"


class WhenClosed(StrEnum):
    WAIT = "wait"
    RESUME = "resume"


class External(StrEnum):
    NONE = "none"
    VERIFIED = "verified"
    ALL = "all"
