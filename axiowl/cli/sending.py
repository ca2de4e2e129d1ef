"""`send` and `wait`."""

import sys
import time

import click

from axiowl import settings
from axiowl.cli import messages, options, output
from axiowl.delivery import receipts
from axiowl.errors import UsageError
from axiowl.model import Json, Proof, State
from axiowl.routing import identity
from axiowl.routing import send as routing
from axiowl.store.messages import find
from axiowl.store.models import Message

_LEVELS = options.words(level for level in Proof if level != Proof.NONE)
_timeout = click.option(
    "--timeout",
    type=options.Duration(bare=True),
    default="600",
    show_default=True,
    help="Seconds to wait.",
)


@click.command()
@click.option(
    "--to",
    shell_complete=options.agent_names,
    help="Name, alias, agent id, session id or NAME@NODE.",
)
@click.option("--body", help="The text.")
@click.option("--stdin", is_flag=True, help="Read the text, as UTF-8, from standard input.")
@click.option(
    "--from",
    "claimed",
    shell_complete=options.agent_names,
    help="The sender; for yourself, operator.",
)
@click.option("--from-node", help="Look --from up among this node's agents.")
@click.option("--reply-to", metavar="ID", help="The message that this answers.")
@click.option("--expect-reply", is_flag=True, help="Ask for an answer, and be told if none comes.")
@click.option("--ttl", type=options.Duration(), help="How long it may wait.  [default: 24h]")
@click.option("--key", help="Sending again with this key returns the first receipt.")
@click.option("--resume", is_flag=True, help="Wake a closed session without a window.")
@click.option(
    "--wait",
    "level",
    type=_LEVELS,
    is_flag=False,
    flag_value="provider",
    help="Go on as `wait` does.",
)
@_timeout
@output.json_option
def send(
    to: str | None,
    body: str | None,
    stdin: bool,
    claimed: str | None,
    from_node: str | None,
    reply_to: str | None,
    expect_reply: bool,
    ttl: float | None,
    key: str | None,
    resume: bool,
    level: str | None,
    timeout: float,
) -> None:
    """Send a message, and print its receipt.

    It is stored at once, and the worker delivers it.
    """
    if stdin and body is not None:
        raise UsageError("both --body and --stdin were given", "Use one of them.")
    request = routing.Request(
        to,
        sys.stdin.buffer.read(settings.current().max_body_bytes + 1) if stdin else body or "",
        claimed=claimed,
        claimed_node=from_node,
        host=identity.of_shell(),
        reply_to=reply_to,
        expect_reply=expect_reply or level == Proof.REPLY,
        ttl=ttl,
        key=key,
        resume=resume,
    )
    message = routing.send(request)
    if level is None:
        output.show(receipts.receipt(message), messages.receipt)
        sys.exit(output.FAILED if message.state == State.FAILED else 0)  # a repeated key's may be
    if not output.wants_json():  # standard output is kept for the answer
        messages.receipt(receipts.receipt(message), err=level == Proof.REPLY)
    _wait(message, Proof(level), timeout)


@click.command()
@click.argument("message_id", metavar="ID")
@click.option(
    "--for",
    "level",
    type=_LEVELS,
    default="provider",
    show_default=True,
    help="The proof to wait for.",
)
@_timeout
@output.json_option
def wait(message_id: str, level: str, timeout: float) -> None:
    """Block until a message reaches a proof level or fails. For `reply`, print the answer."""
    _wait(find(message_id), Proof(level), timeout)


def _wait(message: Message, level: Proof, timeout: float) -> None:
    from axiowl.delivery.waiting import Outcome, Wait

    with Wait(message, level, timeout, identity.of_shell()) as waiting:
        for pause in waiting.pauses():
            time.sleep(pause)
        shown = waiting.result()

    def render(shown: Json) -> None:
        if shown["outcome"] != Outcome.REACHED:
            why = shown["unanswered"] if shown["outcome"] == Outcome.UNANSWERED else shown["reason"]
            headline = f"{shown['outcome']}: {shown['state']}, proof {shown['proof']}"
            output.fields((f"Did not reach {level}", headline), ("Reason", why), err=True)
            output.fields(("Next", shown["next_step"]), err=True)
        elif "note" in shown:
            output.say(shown["note"], err=True)
        elif "reply" in shown:
            output.say(shown["reply"]["body"])
        else:
            output.fields(("Reached", f"{shown['state']}, proof {shown['proof']}"))

    output.show(shown, render)
    if shown["outcome"] != Outcome.REACHED:
        sys.exit(output.TIMED_OUT if shown["outcome"] == Outcome.TIMED_OUT else output.FAILED)
