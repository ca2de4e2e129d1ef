"""A send, from the request to `accepted_by_axiowl` or a recorded rejection."""

import hashlib
import time
import uuid
from contextlib import suppress
from typing import NamedTuple

from axiowl import settings
from axiowl.delivery import hops, posting, receipts
from axiowl.errors import AxiOwlError, NotFoundError, StoreError, UsageError
from axiowl.model import Phase, Stage, State
from axiowl.registry import agents, lookup, names, nodes
from axiowl.routing import guards, resolving, validation
from axiowl.store import evidence, messages, sql
from axiowl.store.database import transaction
from axiowl.store.models import Agent, Message, Text

_with_key = sql.Prepared(
    lambda sender, key: Message.select().where(Message.sender_id == sender, Message.key == key)
)


class Origin(NamedTuple):
    """What a link knows about a message that came from another node."""

    node_id: str
    message_id: str
    sender: Agent
    vouched: bool
    verified: bool
    hop: int
    answers: bool


class Request(NamedTuple):
    to: str | None
    body: str | bytes
    claimed: str | None = None  # --from
    claimed_node: str | None = None
    host: Agent | None = None  # the agent that its host vouches for
    reply_to: str | None = None
    expect_reply: bool = False
    ttl: float | None = None
    key: str | None = None
    resume: bool = False
    origin: Origin | None = None


def send(request: Request) -> Message:
    """Store the message and see that a worker runs. A rejection's error carries its receipt."""
    message = accept(request)
    posting.summon_worker(message)
    return message


def accept(request: Request) -> Message:
    routing = _Routing(request)
    try:
        return routing.accept()
    except StoreError:
        raise
    except AxiOwlError as error:
        with suppress(StoreError):  # the cause of the rejection matters more than its record
            error.receipt = receipts.receipt(routing.reject(error))
        raise


def _printable(text: str | None) -> str:
    """What was typed, in a form that can be stored whatever it holds."""
    return (text or "").strip()[:400].encode(errors="replace").decode()


class _Routing:
    """One request on its way through the stages."""

    def __init__(self, request: Request) -> None:
        self.request, self.body = request, ""
        self.stage = Stage.ACCEPTED
        self.events: resolving.Events = []
        origin, now, limits = request.origin, time.time(), settings.current()
        message_id = origin.message_id if origin else str(uuid.uuid4())
        self.message = sql.draft(
            Message,
            message_id=message_id,
            thread=message_id,
            sender_name=_printable(request.claimed),
            address=_printable(request.to),
            recipient_name=_printable(request.to),
            origin_node=origin and origin.node_id,
            expect_reply=request.expect_reply,
            resume=request.resume,
            created_at=now,
            expires_at=now + min(request.ttl or limits.default_ttl, limits.max_ttl),
        )

    def accept(self) -> Message:
        message = self.message
        self._validate()
        sender, actor = self._resolve_sender()
        self._resolve_reply_to()
        self.stage = Stage.TARGET_RESOLVED
        if first := self._first_with_key(None):
            return first
        recipient = self._resolve_target(sender)
        self.stage = Stage.ROUTE_RESOLVED
        prompted = actor.is_local_session and hops.was_prompted(actor)
        with transaction(durable=True):
            if first := self._first_with_key(recipient):
                return first
            recipient = agents.reread(recipient)
            guards.check_route(message, recipient)
            if actor.is_local_session:
                actor = agents.reread(actor)
                guards.check_pace(message, actor)
                if prompted:
                    hops.start_again(actor)
                hops.count_sent(message, actor)
            message.key = self.request.key
            posting.post(message, self.body, sender=sender, actor=actor, recipient=recipient)
            self._record_events()
        return message

    def _validate(self) -> None:
        validation.check_target(self.message.address)
        self.body = validation.checked_body(self.request.body)
        self.message.digest = hashlib.blake2b(self.body.encode(), digest_size=16).hexdigest()
        if not self.request.origin:  # another node has its own limit, and ours only shortens
            validation.check_ttl(self.request.ttl)
        validation.check_key(self.request.key)

    def _resolve_sender(self) -> tuple[Agent, Agent]:
        """Who the message is from, and whose the guards take it to be."""
        request, message = self.request, self.message
        if origin := request.origin:
            sender = actor = origin.sender
            message.solicited = origin.answers  # its node's word, which posting checks
            message.vouched, message.verified, message.hop = (
                origin.vouched,
                origin.verified,
                origin.hop,
            )
        elif message.sender_name:
            sender = resolving.sender(message.sender_name, request.claimed_node, self.events)
            actor = request.host or sender
            message.vouched = request.host is not None and actor.agent_id == sender.agent_id
        elif request.host:
            sender = actor = request.host
            message.vouched = True
        else:
            raise UsageError(
                "send requires explicit --from sender identity",
                "For yourself, add --from operator.",
            )
        message.sender_id, message.sender_name = sender.agent_id, sender.label
        message.actor_id = actor.agent_id
        return sender, actor

    def _resolve_reply_to(self) -> None:
        if reply_to := self.request.reply_to:
            # Another node may refer to a message that was never here, or has been pruned.
            self.message.reply_to = (
                reply_to if self.request.origin else messages.find(reply_to).message_id
            )

    def _resolve_target(self, sender: Agent) -> Agent:
        message = self.message
        address = (
            lookup.Address(message.address)
            if self.request.origin
            else lookup.parse(message.address)
        )
        recipient, message.by_name = resolving.target(address, self.events, sender.workspace_path)
        message.recipient_id, message.recipient_name = recipient.agent_id, recipient.label
        message.provider, message.session_id = recipient.provider, recipient.session_id
        if recipient.is_remote:
            if sender.is_remote:
                raise AxiOwlError(
                    "mail is not chained through a node", "Send it from a local agent."
                )
            from axiowl.routing import remote

            message.node_id = recipient.node_id
            remote.share_ssh_agent(nodes.find(recipient.node_id))
        return recipient

    def _first_with_key(self, recipient: Agent | None) -> Message | None:
        """The message that this one repeats. Before routing, only the same address can tell."""
        if origin := self.request.origin:
            return messages.get(origin.message_id)
        if self.request.key is None:
            return None
        if (first := _with_key.first(self.message.sender_id, self.request.key)) is None:
            return None
        same_target = names.key_of(first.address) == names.key_of(self.message.address) or (
            recipient is not None and recipient.agent_id == first.recipient_id
        )
        if same_target and first.digest == self.message.digest:
            return first
        if recipient is None:
            return None
        raise AxiOwlError(
            f"the key {self.request.key!r} was used for {first.message_id}, with a different "
            f"{'text' if same_target else 'target'}",
            "Use a new key for a new message.",
        )

    def _record_events(self) -> None:
        for name, facts in self.events:
            evidence.event(name, self.message, **facts)

    def reject(self, error: AxiOwlError) -> Message:
        message = self.message
        message.phase, message.state, message.reason = Phase.DONE, State.FAILED, str(error)
        if self.request.origin and isinstance(error, NotFoundError):
            message.reason = error.cause  # near names are not a peer's to know
        with transaction(durable=bool(self.request.origin)):
            if first := messages.get(message.message_id):
                return first  # another link brought the same message
            sql.insert(message)
            # A node's refused text is not stored; its id is, so the verdict cannot change.
            sql.insert(
                sql.draft(Text, seq=message.seq, body="" if self.request.origin else self.body)
            )
            evidence.stage(message, Stage.ACCEPTED, "the request came in")
            if self.stage == Stage.ROUTE_RESOLVED:
                evidence.stage(message, Stage.TARGET_RESOLVED, message.recipient_name)
            failed_at = Stage.REFUSED if self.stage == Stage.ACCEPTED else self.stage
            evidence.stage(message, failed_at, error.cause, ok=False)
            self._record_events()
            evidence.event("send_rejected", message, stage=failed_at, reason=error.cause)
        return message
