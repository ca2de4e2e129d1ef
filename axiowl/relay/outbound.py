"""Our own mail and questions: what goes to the other node, and what its answers mean."""

import json
import time
from collections import Counter

from axiowl.delivery import crossing, endings
from axiowl.model import OPERATOR, Json, Phase, Proof, Stage, State, proves
from axiowl.registry import agents, lookup, names
from axiowl.relay import frames, peers, wire
from axiowl.store import evidence, messages, sql
from axiowl.store.database import transaction
from axiowl.store.models import Agent, Lookup, Message

_WINDOW = 64  # handed over and not yet answered
# The timeline here has its own of these, and a reply counts only once it has arrived.
_NOT_REPEATED = (
    Stage.ACCEPTED,
    Stage.TARGET_RESOLVED,
    Stage.ROUTE_RESOLVED,
    Stage.HANDOFF_STARTED,
    Stage.REPLIED,
)


class Outbound:
    """One link's share. Every link starts from the oldest unanswered message, so order holds."""

    def __init__(self, node_id: str, max_frame_bytes: int) -> None:
        self._node_id, self._max_frame_bytes = node_id, max_frame_bytes
        self._handed: set[str] = set()
        self._asked: set[int] = set()

    def due(self) -> list[bytes]:
        lines = []
        for question in crossing.questions_for(self._node_id):
            if question.id not in self._asked:
                self._asked.add(question.id)
                lines.append(wire.encode(frames.Ask(number=question.id, name=question.name)))
        if self._next_mail():
            with transaction(durable=True):
                lines += filter(None, map(self._hand_over, self._next_mail()))
        return lines

    def _next_mail(self) -> list[Message]:
        in_transit = crossing.bound_for(self._node_id, Phase.TRANSIT)
        again = [message for message in in_transit if message.message_id not in self._handed]
        return again + crossing.bound_for(
            self._node_id, Phase.QUEUED, max(0, _WINDOW - len(in_transit))
        )

    def _hand_over(self, message: Message) -> bytes | None:
        if message.expires_at <= time.time():
            endings.give_up(message, Stage.EXPIRED)
            return None
        line = wire.encode(_mail(message))
        if message.phase == Phase.QUEUED:
            if len(line) > self._max_frame_bytes:
                limit = f"{self._node_id} takes at most {self._max_frame_bytes} bytes a frame"
                endings.fail(message, Stage.REFUSED, f"refused: {limit}")
                return None
            crossing.depart(message)
        self._handed.add(message.message_id)
        return line

    def _ours(self, message_id: str) -> Message | None:
        """A node has a say only over mail that it was handed."""
        message = messages.get(message_id)
        return (
            message if message and message.node_id == self._node_id and message.written_at else None
        )

    def stored(self, frame: frames.Stored) -> None:
        with transaction():
            if message := self._ours(frame.message_id):
                if frame.recipient:  # a name may have moved on since we last heard
                    recipient, _ = peers.stand_in_for(frame.recipient, self._node_id)
                    sql.update(
                        message, recipient_id=recipient.agent_id, session_id=recipient.session_id
                    )
                if frame.refused:
                    crossing.refused(message, frame.refused)
                else:
                    crossing.arrived(message)
        self._handed.discard(frame.message_id)

    def news(self, frame: frames.News) -> frames.Heard:
        with transaction(durable=True):  # it will not be told again
            for progress in frame.messages:
                if message := self._ours(progress.message_id):
                    _apply(message, progress)
        return frames.Heard(through=frame.through)

    def answer(self, frame: frames.Answer) -> None:
        self._asked.discard(frame.number)
        with transaction():
            merged = [peers.stand_in_for(card, self._node_id) for card in frame.agents]
            answer: Json = {
                "outcomes": Counter(outcome for _, outcome in merged),
                "by_name": frame.by_name,
            }
            if frame.error:
                answer["refusal"] = frame.error
            elif merged:
                answer["agent_id"] = merged[0][0].agent_id
            asked = (Lookup.id == frame.number) & (Lookup.node_id == self._node_id)
            sql.run(Lookup.update(answer=json.dumps(answer)).where(asked))


def _mail(message: Message) -> frames.Mail:
    sender = agents.get(message.sender_id) or sql.draft(  # it may have been removed since
        Agent, agent_id=message.sender_id, display_name=message.sender_name, provider="unknown"
    )
    is_operator = message.actor_id == message.sender_id == OPERATOR
    return frames.Mail(
        message_id=message.message_id,
        to=_far_address(message),
        sender=peers.card_of(sender),
        standing="vouched" if message.vouched else "operator" if is_operator else "claimed",
        body=messages.text_of(message).body,
        reply_to=message.reply_to,
        answers=bool(message.solicited),
        expect_reply=bool(message.expect_reply),
        resume=bool(message.resume),
        ttl=max(0.001, message.expires_at - time.time()),
        hop=message.hop,
    )


def _far_address(message: Message) -> str:
    """That node's own name for the recipient is resolved there, where it is current."""
    typed, recipient = lookup.parse(message.address).name, agents.get(message.recipient_id)
    given_here = [alias.key for alias in agents.aliases_of(recipient)] if recipient else []
    if recipient and recipient.named:
        given_here.append(recipient.name_key)
    if message.by_name and names.key_of(typed) not in given_here:
        return typed
    return message.session_id or typed


def _apply(message: Message, progress: frames.Progress) -> None:
    heard = messages.mark_of(message).get("heard", 0)
    if not (steps := [step for step in progress.steps if step.number > heard]):
        return
    sql.update(message, mark=json.dumps({"heard": steps[-1].number}))
    if progress.state != State.FAILED:
        crossing.arrived(message)
    for step in steps:
        if step.notice:
            crossing.pass_on_notice(message, step.name, step.detail)
        elif step.name not in _NOT_REPEATED:
            detail = f"on {message.node_id}" + (f": {step.detail}" if step.detail else "")
            evidence.stage(message, step.name, detail, ok=step.ok)
    proof = Proof.TRANSCRIPT if progress.proof == Proof.REPLY else progress.proof
    if progress.proof == Proof.REPLY and any(step.name == Stage.TURN_ENDED for step in steps):
        proof = Proof.TURN
    if proves(proof, message.proof):
        sql.update(message, proof=proof)
    if message.phase == Phase.LINGERING and progress.state == State.ACCEPTED_BY_AXIOWL:
        return  # given up here and undecided there: still unknown
    if progress.state == State.FAILED:
        crossing.pass_on_notice(message, "failed", progress.reason or "")
    sql.update(
        message,
        state=progress.state,
        waiting=progress.waiting,
        reason=progress.reason,
        unanswered=progress.unanswered,
        method=f"relay:{progress.method}" if progress.method else message.method,
        phase=Phase.DONE if progress.settled else message.phase,
    )
