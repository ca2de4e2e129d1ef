"""`axiowl relay-session --stdio`: the end of a link that was dialled."""

import os
import sys
from contextlib import suppress

from axiowl.delivery import posting
from axiowl.errors import AxiOwlError
from axiowl.registry import nodes
from axiowl.relay import frames, peers, wire
from axiowl.relay.link import Link


def serve(node_id: str | None) -> None:
    """Serve until the other end hangs up. With `node_id`, it can speak only as that node."""
    # Not sys.stdin itself: a thread that is still reading it would abort the interpreter's exit.
    incoming = open(sys.stdin.fileno(), "rb", closefd=False)  # noqa: SIM115
    channel = wire.Wire(incoming, sys.stdout.buffer)
    try:
        channel.greet()
        hello = channel.greeting(past_noise=False)
        node = peers.recognise(hello, node_id and nodes.checked_id(node_id))
        channel.write(wire.encode(frames.Ping()))  # it is welcome
        posting.revive_worker()
        Link(channel, node, hello, trusted="SSH_CONNECTION" in os.environ).run()
    except wire.HungUpError:
        return
    except AxiOwlError as error:
        with suppress(wire.HungUpError):
            channel.write(wire.encode(frames.Goodbye(cause=str(error)[: frames.LONGEST_PROSE])))
        raise
