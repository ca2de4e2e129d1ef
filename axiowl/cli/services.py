"""`mcp` and `version`."""

import sys

import click

from axiowl import __version__
from axiowl.cli import output


@click.command()
@click.option(
    "--as",
    "mailbox",
    metavar="MAILBOX",
    help="Speak as this mailbox, for a client with no identity.",
)
def mcp(mailbox: str | None) -> None:
    """Serve the MCP tools on standard input and output."""
    from axiowl.mcp.server import serve

    serve(mailbox)


@click.command()
@output.json_option
def version() -> None:
    """Print the version."""
    shown = {"version": __version__, "python": sys.version.split()[0], "platform": sys.platform}
    output.show(shown, lambda _: output.say(f"axiowl {__version__}"))
