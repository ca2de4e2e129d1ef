"""Queueing a letter in a hosted chat, and following it there."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from axiowl.model import Json
from axiowl.providers.edge import Letter, NotNow, Report, Route, Seen
from axiowl.providers.plumbing.fields import text_at
from axiowl.providers.vscode.agent_host import state
from axiowl.providers.vscode.agent_host.catalog import Hosted
from axiowl.providers.vscode.agent_host.endpoints import Endpoint
from axiowl.providers.vscode.agent_host.link import Link
from axiowl.providers.vscode.agent_host.state import Chat, Turn
from axiowl.providers.vscode.windows import BYPASSING_LEVELS

# Unwatched for longer, a letter could have been read and then rewound out of the history.
_WATCHED_SECONDS = 30.0
_RECENT_TURNS = 20

IN_TRANSIT_SECONDS = 3.0  # it leaves the queue a moment before its turn starts


def bypasses_approvals(session: Hosted) -> bool | None:
    with Link(session.endpoint) as link:
        level = state.of_session(link, session.resource).config.values.get("autoApprove")
    return None if level is None else level in BYPASSING_LEVELS


@contextmanager
def route(session: Hosted) -> Iterator[Route]:
    with ExitStack() as opened:
        try:
            link = opened.enter_context(Link(session.endpoint))
            described = state.of_session(link, session.resource)
            if described.lifecycle != "ready" or not (channel := described.chat):
                raise NotNow("the agent host has not finished opening it")
            # The host ignores a write to a chat that it lacks, so this must succeed first.
            chat = state.of_chat(link, channel, 1)
        except OSError as error:
            raise NotNow(str(error)) from None
        mark: Json = {"chat": channel}
        yield Route("agent_host", lambda letter: _write(link, chat, letter, mark), mark)


def _write(link: Link, chat: Chat, letter: Letter, mark: Json) -> list[Report]:
    message: Json = {"text": letter.text, "origin": {"kind": "agent"}}
    # A message that names no model or agent runs on the host's defaults.
    if chosen := chat.draft or next((turn.message for turn in reversed(chat.history)), None):
        message |= chosen.model_dump(include={"model", "agent"}, exclude_none=True)
    queueing = {"type": "chat/pendingMessageSet", "kind": "queued", "id": letter.message_id}
    try:
        rejection = link.dispatch(mark["chat"], queueing | {"message": message})
    except OSError as error:
        return [Report(Seen.CUT_OFF, f"the agent host did not confirm the write: {error}")]
    if rejection is not None:
        return [Report(Seen.REFUSED, f"the agent host refused it: {rejection}")]
    # The host echoes what it goes on to lose, so only the chat's state is believed.
    with suppress(OSError):
        if reports := _whereabouts(link, letter, mark):
            return reports
    return [Report(Seen.UNVERIFIED, "the agent host echoed it, but the chat does not show it")]


def follow(endpoint: Endpoint, letter: Letter, mark: Json) -> list[Report]:
    with suppress(OSError), Link(endpoint) as link:
        return _whereabouts(link, letter, mark)
    return []


def _whereabouts(link: Link, letter: Letter, mark: Json) -> list[Report]:
    chat = state.of_chat(link, mark["chat"], 1)
    if any(pending.id == letter.message_id for pending in chat.queued_messages):
        mark["queued_at"] = time.time()
        mark.pop("missed_at", None)
        if chat.active_turn:
            return [Report(Seen.ACCEPTED, "it is queued behind the running turn")]
        return [Report(Seen.HELD, "it is queued, and the chat has not taken it up")]
    if not (turn := _turn_of(chat, letter)) and chat.turns_next_cursor:
        turn = _turn_of(state.of_chat(link, mark["chat"], None), letter)
    if turn:
        mark.pop("queued_at", None)
        return [Report(Seen.IN_TRANSCRIPT), *_ending(turn)]
    now = time.time()
    if now - mark.get("queued_at", 0) > _WATCHED_SECONDS:
        return []
    if now - mark.setdefault("missed_at", now) < IN_TRANSIT_SECONDS:
        return []
    return [Report(Seen.REFUSED, "it was removed from the chat's queue")]


def _turn_of(chat: Chat, letter: Letter) -> Turn | None:
    return next((turn for turn in chat.history if turn.message.text == letter.text), None)


def _ending(turn: Turn) -> list[Report]:
    prose = (part for part in reversed(turn.response_parts) if part.get("kind") == "markdown")
    words = text_at(next(prose, None), "content")
    if turn.state == "complete":
        return [Report(Seen.TURN_ENDED, last_words=words)]
    return (
        [Report(Seen.TURN_FAILED, f"the turn ended as {turn.state}", words)] if turn.state else []
    )


def withdraw(endpoint: Endpoint, letter: Letter, mark: Json) -> bool:
    removal = {"type": "chat/pendingMessageRemoved", "kind": "queued", "id": letter.message_id}
    with suppress(OSError), Link(endpoint) as link:
        queue = state.of_chat(link, mark["chat"], 1).queued_messages
        if any(pending.id == letter.message_id for pending in queue):
            removed = link.dispatch(mark["chat"], removal) is None
            return removed and not _turn_of(state.of_chat(link, mark["chat"], None), letter)
    return False


def prompted_since(session: Hosted, since: float) -> bool:
    with suppress(OSError), Link(session.endpoint) as link:
        if channel := state.of_session(link, session.resource).chat:
            return any(
                turn.started_at.timestamp() >= since
                for turn in state.of_chat(link, channel, _RECENT_TURNS).history
                if turn.started_at and turn.message.origin.get("kind") == "user"
            )
    return False
