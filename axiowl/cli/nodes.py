"""`node` and `relay-session`."""

from pathlib import Path

import click

from axiowl.cli import output
from axiowl.errors import AxiOwlError
from axiowl.model import Json
from axiowl.registry import nodes
from axiowl.store.database import transaction
from axiowl.store.models import Node

_id = click.option("--id", "node_id", required=True, help="The node, as in NAME@NODE.")


@click.group()
def node() -> None:
    """Other machines, reached over SSH."""


@node.command()
@_id
@click.option("--host", required=True, help="Its host name, or a Host of ~/.ssh/config.")
@click.option("--ssh-user", help="The account there.")
@click.option(
    "--key",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A private key file.",
)
@click.option("--name", help="A second name for it.")
@click.option("--port", type=int, help="Its SSH port.")
@click.option("--command", help="How to run axiowl there.  [default: axiowl]")
@output.json_option
def add(
    node_id: str,
    host: str,
    ssh_user: str | None,
    key: Path | None,
    name: str | None,
    port: int | None,
    command: str | None,
) -> None:
    """Add a node, or replace its settings, and try to verify it."""
    with transaction(durable=True):
        added = nodes.save(
            node_id,
            host=host,
            ssh_user=ssh_user,
            key_path=key and str(key.absolute()),
            display_name=name,
            port=port,
            command=command,
            enabled=True,
        )
    try:
        _verify(added)
    except AxiOwlError as error:
        output.say(f"Added, but not verified: {error}", err=True)
        output.say(f"Then run `axiowl node verify --id {added.node_id}`.", err=True)
    output.show(nodes.view(nodes.find(added.node_id)), lambda row: _table([row]))


def _verify(chosen: Node) -> Node:
    from axiowl.relay import ssh

    return ssh.verify(chosen)


@node.command()
@_id
@output.json_option
def verify(node_id: str) -> None:
    """Dial a node, and say what is wrong if that fails."""
    shown = nodes.view(_verify(nodes.find(node_id))) | {"ok": True}
    output.show(
        shown, lambda _: output.say(f"{shown['node_id']} answers, with AxiOwl {shown['version']}.")
    )


@node.command("list")
@output.json_option
def list_nodes() -> None:
    """List the nodes."""
    output.show([nodes.view(known) for known in nodes.every()], _table)


def _table(rows: list[Json]) -> None:
    cells = [
        (
            row["node_id"],
            row["host"] or "(dials us)",
            row["ssh_user"],
            "up" if row["connected"] else "down",
            row["last_verified_at"] or "never",
            row["last_error"],
        )
        for row in rows
    ]
    output.table(("NODE", "HOST", "USER", "LINK", "VERIFIED", "LAST ERROR"), cells)


@node.command()
@_id
@output.json_option
def remove(node_id: str) -> None:
    """Forget a node and its agents."""
    from axiowl.team import controls

    shown = {"removed": controls.remove_node(node_id)}
    output.show(shown, lambda _: output.say(f"Removed {shown['removed']}."))


@click.command("relay-session")
@click.option(
    "--stdio",
    is_flag=True,
    required=True,
    expose_value=False,
    help="Speak on standard input and output.",
)
@click.option("--node", "node_id", help="The one node that the caller may speak as.")
def relay_session(node_id: str | None) -> None:
    """Serve one link from another machine. Its AxiOwl runs this over SSH."""
    from axiowl.relay import session

    session.serve(node_id)
