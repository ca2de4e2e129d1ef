"""Dialling a node with the system's OpenSSH client, and saying why that failed."""

import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from axiowl.delivery import crossing
from axiowl.errors import AxiOwlError
from axiowl.relay import frames, peers, wire
from axiowl.routing import remote
from axiowl.store import sql
from axiowl.store.database import after_commit, transaction
from axiowl.store.models import Node
from axiowl.system import links, programs, worker

_GREETING_PATIENCE = 30.0
# Host keys are left to the user's own configuration; batch mode never accepts an unknown one.
_OPTIONS = (
    "BatchMode=yes",
    "ConnectTimeout=10",
    "ServerAliveInterval=15",
    "ServerAliveCountMax=3",
    "ClearAllForwardings=yes",
    "ForwardAgent=no",
    "ForwardX11=no",
    "RemoteCommand=none",
)
# What ssh or the far shell prints, what that means, and the next step. The first match wins.
_SYMPTOMS = (
    (
        ("identification has changed", "has changed and you have requested"),
        "its host key has changed",
        "If you expected that, remove the old key with `ssh-keygen -R {host}` and log in by hand.",
    ),
    (
        ("host key verification failed",),
        "its host key is unknown",
        "Log in once with `ssh {host}`, and check the fingerprint.",
    ),
    (
        ("permission denied (", "too many authentication failures"),
        "login refused",
        "AxiOwl cannot ask for a password: load your key into ssh-agent, or give --key.",
    ),
    (
        (
            "could not resolve",
            "connect to host",
            "timed out",
            "kex_exchange",
            "connection closed by",
        ),
        "no route to it",
        "Check the host, the port and the network.",
    ),
    (
        ("not found", "no such file or directory", "is not recognized", "unknown command"),
        "`axiowl` is not on its non-interactive PATH",
        "Add the node again with --command /full/path/to/axiowl.",
    ),
)


class Dialled(NamedTuple):
    wire: wire.Wire
    node: Node
    hello: frames.Hello


def command_for(node: Node) -> list[str]:
    if not node.host:
        raise AxiOwlError(
            f"{node.node_id} dials this machine, and has no host to be dialled at",
            f"Give it one with `axiowl node add --id {node.node_id} --host HOST`.",
        )
    if (ssh := programs.find("ssh", os.environ)) is None:
        raise wire.LinkError("there is no `ssh` on the PATH", "Install the OpenSSH client.")
    argv = [ssh, "-T", *(f"-o{option}" for option in _OPTIONS)]
    for flag, value in (("-l", node.ssh_user), ("-p", node.port), ("-i", node.key_path)):
        if value:
            argv += [flag, str(value)]
    return [*argv, "--", node.host, f"{node.command or 'axiowl'} relay-session --stdio"]


@contextmanager
def dial(node: Node) -> Iterator[Dialled]:
    """A link on which both ends have said hello."""
    env = dict(os.environ)
    if node.agent_socket and os.path.exists(node.agent_socket):  # noqa: PTH110
        env["SSH_AUTH_SOCK"] = node.agent_socket
    with tempfile.TemporaryFile() as complaints:
        ssh = subprocess.Popen(
            command_for(node),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=complaints,
            env=env,
        )
        assert ssh.stdin and ssh.stdout
        channel = wire.Wire(ssh.stdout, ssh.stdin)
        impatience = threading.Timer(_GREETING_PATIENCE, ssh.kill)
        impatience.daemon = True
        impatience.start()
        try:
            try:
                hello = channel.greeting(past_noise=True)
            except wire.HungUpError:
                ssh.wait()
                complaints.seek(0)
                raise _diagnosis(node, complaints.read(1 << 16).decode(errors="replace")) from None
            node = peers.recognise(hello, node.node_id)
            channel.greet()
            channel.read()  # its welcome; a refusal raises
            impatience.cancel()
            yield Dialled(channel, node, hello)
        finally:
            impatience.cancel()
            ssh.kill()
            ssh.wait()
            with suppress(OSError):
                ssh.stdin.close()


def _diagnosis(node: Node, complaint: str) -> wire.LinkError:
    lines = complaint.strip().splitlines()
    for signs, cause, step in _SYMPTOMS:
        # Banners and start-up files speak first, so the last match is the likeliest to matter.
        for line in reversed(lines):
            if any(sign in line.lower() for sign in signs):
                return wire.LinkError(
                    f"{cause} ({line.strip('@ ')[:200]})", step.format(host=node.host)
                )
    said = lines[-1][:300] if lines else "it said nothing"
    return wire.LinkError(
        f"it did not start the relay ({said})", f"Try `ssh {node.host} axiowl version`."
    )


def verify(node: Node) -> Node:
    """Dial the node now. Only a verified node's mail meets the default external policy."""
    remote.share_ssh_agent(node)
    try:
        with dial(node) as link, transaction(durable=True):
            sql.update(link.node, last_verified_at=time.time())
            after_commit(links.ring, node.node_id)
            after_commit(worker.ring)
    except wire.LinkError as error:
        crossing.unreachable(node.node_id, str(error))
        raise
    return link.node
