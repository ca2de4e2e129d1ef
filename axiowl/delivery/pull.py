"""A recipient taking its own mail. That is the message's one write, under the worker's claim."""

from axiowl.delivery import claim, line, mailbox, proof, survey
from axiowl.errors import AxiOwlError
from axiowl.model import FETCH, Phase, Proof, Stage, State, proves
from axiowl.providers import table
from axiowl.providers.edge import Report, Seen
from axiowl.registry import agents, homes
from axiowl.store import messages, sql
from axiowl.store.database import transaction
from axiowl.store.models import Agent, Message


def take_for_hook(provider: str, session_id: str) -> str | None:
    """The next visible body for a turn-end hook to print. It is `unknown` until proven."""
    recipient = agents.of_session(table.family_of(provider).name, session_id)
    if recipient is None:
        return None
    recipient, _ = survey.look(recipient)
    edge, target = homes.reach(recipient)
    unread = line.last_written_unread(recipient)
    if unread and edge.could_overtake(target, claim.letter_of(unread), messages.mark_of(unread)):
        return None
    mark = edge.mark(target)
    with transaction(durable=True):
        recipient = agents.reread(recipient)
        while not line.is_writing(recipient) and (message := line.head(recipient)):
            try:
                claim.check_size(message, edge.max_text_bytes)
            except AxiOwlError as error:
                claim.fail_unwritten(message, recipient, str(error))
                continue
            if claim.take(message, recipient, "turn_end_hook", mark):
                claim.settle(message, [Report(Seen.UNVERIFIED, "printed by the turn-end hook")])
                return claim.letter_of(message).text
    return None


def fetch(message: Message, reader: Agent) -> tuple[Message, bool]:
    """Hand a message to its recipient. False if it is held, not next, or written already."""
    if reader.is_mailbox:
        mailbox.unread(reader)  # brings in what is ahead of it
    with transaction(durable=True):
        message, reader = messages.reread(message), agents.reread(reader)
        if message.phase == Phase.QUEUED and line.is_behind_its_sender(message):
            return message, False
        if reader.is_mailbox:
            mailbox.put(message, reader)
            mailbox.mark_read(message)
            return message, proves(message.proof, Proof.TRANSCRIPT)
        if not claim.take(message, reader, FETCH):
            return message, False
        proof.accepted(message, "the recipient fetched it")
        # Its transcript will not show this one, but its silence can still be noticed.
        sql.update(message, phase=Phase.LINGERING if message.expect_reply else Phase.DONE)
        line.advance(reader)
    return message, True


def acknowledge(message: Message, reader: Agent | None) -> Message:
    """Record receipt. Anybody may for a mailbox; a session must do it itself."""
    with transaction():
        message = messages.reread(message)
        recipient = agents.get(message.recipient_id)
        if recipient and recipient.is_mailbox:
            mailbox.put(message, recipient)
        elif reader is None or reader.agent_id != message.recipient_id:
            raise AxiOwlError(
                f"only {message.recipient_name!r} can acknowledge that message",
                "It can call the MCP tool axiowl_ack.",
            )
        if message.phase == Phase.QUEUED or message.state == State.FAILED:
            raise AxiOwlError(
                "that message has not been delivered",
                f"`axiowl status {message.short_id}` says why.",
            )
        if not proves(message.proof, Proof.ACK):
            was_uncertain = message.phase == Phase.UNCERTAIN
            proof.confirm(message, Proof.ACK, Stage.ACKNOWLEDGED, "")
            if was_uncertain and recipient:
                line.review(recipient)
    return message
