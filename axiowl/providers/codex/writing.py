"""The one write, into a thread's queue, and taking it back."""

from contextlib import suppress
from typing import NamedTuple

from axiowl.errors import AxiOwlError
from axiowl.model import Waiting
from axiowl.providers.codex import mentions
from axiowl.providers.codex.proof import PAUSED, QUEUED
from axiowl.providers.codex.server import NoAnswer, Refusal, Server
from axiowl.providers.edge import NotNow, Report, Seen

_INTERNAL_ERROR = -32603  # the one kind of error that does not say whether the item was stored
_NO_SUCH_THREAD = "no rollout found"


class Inlet(NamedTuple):
    """A thread's queue, as one server reaches it."""

    thread_id: str
    workspace: str | None
    paused: bool
    owned: bool  # that server has the thread loaded, so it can start a turn


def load(server: Server, thread_id: str) -> None:
    """Load a closed thread with the settings that it had. Codex allows it only one owner."""
    try:
        server.call("thread/resume", threadId=thread_id, excludeTurns=True)
    except NoAnswer as silence:
        raise NotNow(silence.cause) from None
    except Refusal as refusal:
        if "active writer" in refusal.cause:
            raise NotNow("another Codex process has it loaded", Waiting.SESSION_NOT_READY) from None
        raise AxiOwlError(refusal.cause, f"See whether `codex resume {thread_id}` works.") from None


def add(server: Server, inlet: Inlet, message_id: str, text: str) -> list[Report]:
    text = mentions.escaped(text, lambda: _skills(server, inlet.workspace))
    try:
        answer = server.call(
            "thread/queue/add",
            threadId=inlet.thread_id,
            clientUserMessageId=message_id,
            input=[{"type": "text", "text": text}],
        )
    except NoAnswer as silence:
        return [Report(Seen.CUT_OFF, silence.cause)]
    except Refusal as refusal:
        is_certain = refusal.code != _INTERNAL_ERROR or _NO_SUCH_THREAD in refusal.cause
        return [Report(Seen.REFUSED if is_certain else Seen.CUT_OFF, refusal.cause)]
    from axiowl.providers.codex import replies  # only now: the write need not wait for pydantic

    added = replies.read(replies.Added, answer)
    if not added or added.queued_submission.client_user_message_id != message_id:
        return [Report(Seen.UNVERIFIED, "Codex's answer has a form that is not known")]
    if inlet.paused and not inlet.owned:
        return [QUEUED, PAUSED]
    if inlet.paused:
        # This starts the oldest item, so order holds. If it fails, `observe` sees the pause.
        with suppress(AxiOwlError):
            server.call("thread/queue/start", threadId=inlet.thread_id)
    return [QUEUED]


def _skills(server: Server, workspace: str | None) -> set[str] | None:
    from axiowl.providers.codex import replies

    with suppress(AxiOwlError):
        answer = server.call("skills/list", cwds=[workspace] if workspace else [])
        if found := replies.read(replies.Skills, answer):
            return {skill.name for directory in found.data for skill in directory.skills}
    return None


def delete(server: Server, thread_id: str, item: str) -> bool:
    from axiowl.providers.codex import replies

    answer = server.call("thread/queue/delete", threadId=thread_id, queuedSubmissionId=item)
    found = replies.read(replies.Deleted, answer)
    return found is not None and found.deleted
