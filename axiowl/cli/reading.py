"""`inbox` and `ack`."""

import click

from axiowl.cli import messages, options, output
from axiowl.delivery import mailbox, pull, receipts
from axiowl.errors import AxiOwlError
from axiowl.model import OPERATOR, Json
from axiowl.registry import lookup
from axiowl.routing import identity
from axiowl.store.messages import find
from axiowl.team import history


@click.command()
@click.option(
    "--as",
    "name",
    default=OPERATOR,
    show_default=True,
    shell_complete=options.agent_names,
    help="The mailbox.",
)
@click.option("--all", "everything", is_flag=True, help="Also what has been read.")
@click.option("--follow", is_flag=True, help="Go on printing mail as it comes.")
@output.json_option
def inbox(name: str, everything: bool, follow: bool) -> None:
    """Print a mailbox's unread mail, and mark it read."""
    box = lookup.find(name)
    if box.agent_id == OPERATOR:
        identity.require_owner()
    if not box.is_mailbox:
        raise AxiOwlError(
            f"{box.label!r} is a {box.provider} agent, not a mailbox",
            f"Its mail is in `axiowl list messages --agent {box.agent_id}`.",
        )
    mail = mailbox.read(box)
    if everything:
        mail = mailbox.already_read(box)
    if not follow:
        output.show([receipts.row(message) for message in mail], _render)
        return
    for _ in history.changes():
        for message in mail + mailbox.read(box):
            output.show(receipts.row(message), messages.letter)
        mail = []


def _render(rows: list[Json]) -> None:
    for row in rows:
        messages.letter(row)
    if not rows:
        output.say("No unread mail.")


@click.command()
@click.argument("message_id", metavar="ID")
@output.json_option
def ack(message_id: str) -> None:
    """Record that a message has been received."""
    message, reader = find(message_id), identity.of_shell()
    if message.recipient_id == OPERATOR:
        identity.require_owner()  # it would leave the owner's inbox unseen
    shown = receipts.row(pull.acknowledge(message, reader), reader)
    output.show(shown, lambda _: output.say(f"Acknowledged {message.message_id}."))
