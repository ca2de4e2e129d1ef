"""The other node's mail and questions, and the news that we owe it. It gets nothing else."""

import json
from contextlib import suppress
from itertools import groupby

from axiowl.delivery import crossing, receipts
from axiowl.errors import AmbiguousError, AxiOwlError, NotFoundError, StoreError
from axiowl.model import External, Phase, State
from axiowl.registry import agents, discovery, lookup, nodes
from axiowl.relay import frames, peers
from axiowl.routing import resolving, send
from axiowl.store import evidence, messages, sql
from axiowl.store.database import transaction
from axiowl.store.models import Agent, Evidence, Message, Node
from axiowl.team import roster

_STEPS_A_FRAME = 200


class Inbound:
    def __init__(self, node: Node, *, trusted: bool) -> None:
        """`trusted`: this user set the link up."""
        self._node_id, self._trusted = node.node_id, trusted
        self._told_through = node.reported_through

    def mail(self, frame: frames.Mail) -> frames.Stored:
        """Store it, unless its id is known: then the first verdict stands."""
        if messages.get(frame.message_id) is None:
            self._store(frame)
        if (message := messages.get(frame.message_id)) is None:
            raise StoreError(
                "a message could not be stored", "See `axiowl doctor` on that machine."
            )
        if message.origin_node != self._node_id:
            return frames.Stored(
                message_id=frame.message_id, recipient=None, refused="its id is in use"
            )
        if message.state == State.FAILED:
            return frames.Stored(
                message_id=frame.message_id, recipient=None, refused=frames.prose(message.reason)
            )
        recipient = agents.get(message.recipient_id)
        return frames.Stored(
            message_id=frame.message_id,
            recipient=peers.card_of(recipient) if recipient else None,
            refused=None,
        )

    def _store(self, frame: frames.Mail) -> None:
        with transaction():
            sender, _ = peers.stand_in_for(frame.sender, self._node_id)
        origin = send.Origin(
            self._node_id,
            frame.message_id,
            sender,
            vouched=frame.standing == "vouched",
            verified=self._trusted and frame.standing != "claimed",
            hop=frame.hop,
            answers=frame.answers,
        )
        request = send.Request(
            frame.to,
            frame.body,
            reply_to=frame.reply_to,
            expect_reply=frame.expect_reply,
            ttl=frame.ttl,
            resume=frame.resume,
            origin=origin,
        )
        with suppress(AxiOwlError):  # what was or was not stored is the verdict
            send.send(request)

    def ask(self, frame: frames.Ask) -> frames.Answer:
        if frame.name is None:
            discovery.discover()
            listed = roster.list_agents(refresh=False).agents
            cards = [peers.card_of(agent) for agent in listed if self._is_offered(agent)]
            return frames.Answer(number=frame.number, agents=cards[: frames.MOST_CARDS])
        try:
            agent, by_name = resolving.target(lookup.Address(frame.name), [])
        except AmbiguousError:
            error = f"several sessions are called {frame.name!r}; name one on that machine"
            return frames.Answer(number=frame.number, agents=[], error=error)
        except NotFoundError:
            agent = None
        if agent is None or not self._is_offered(agent):
            return frames.Answer(number=frame.number, agents=[])
        return frames.Answer(number=frame.number, agents=[peers.card_of(agent)], by_name=by_name)

    def _is_offered(self, agent: Agent) -> bool:
        takes = (External.ALL, External.VERIFIED) if self._trusted else (External.ALL,)
        return agent.external in takes and not agent.is_remote

    def news(self) -> frames.News | None:
        rows = crossing.news_for(self._node_id, self._told_through, _STEPS_A_FRAME)
        if not rows:
            return None
        self._told_through = rows[-1].id
        progress = [
            _progress(messages.reread(sql.draft(Message, seq=seq)), list(steps))
            for seq, steps in groupby(sorted(rows, key=_about), _about)
        ]
        return frames.News(through=self._told_through, messages=progress)

    def heard(self, frame: frames.Heard) -> None:
        with transaction():
            if node := nodes.get(self._node_id):
                through = min(frame.through, self._told_through)
                sql.update(node, reported_through=max(node.reported_through, through))


def _about(row: Evidence) -> int:
    return row.message_seq or 0


def _progress(message: Message, rows: list[Evidence]) -> frames.Progress:
    shown = receipts.receipt(message)
    return frames.Progress.model_validate(
        {
            **{key: shown[key] for key in ("message_id", "state", "waiting")},
            "proof": message.proof,
            "reason": frames.prose(shown["reason"]),
            "unanswered": frames.prose(message.unanswered),
            "method": message.method,
            "settled": message.phase in (Phase.DONE, Phase.LINGERING),
            "steps": list(map(_step, rows)),
        },
        strict=False,
    )


def _step(row: Evidence) -> frames.Step:
    facts = json.loads(row.facts)
    if notice := row.event == evidence.NOTICE_FOR_NODE:
        name, ok, detail = facts["cause"], False, facts["what"]
    else:
        name, ok, detail = facts["stage"], facts["result"] == "ok", facts["detail"]
    detail = detail[: frames.LONGEST_PROSE]
    return frames.Step(number=row.id, name=name, ok=ok, detail=detail, notice=notice)
