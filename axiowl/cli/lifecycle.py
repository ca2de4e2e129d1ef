"""`create`, `rename` and `launch`."""

import sys
from pathlib import Path

import click

from axiowl.cli import agents, messages, options, output
from axiowl.model import Json
from axiowl.routing import identity, resolving
from axiowl.system import processes
from axiowl.team import lifecycle


@click.command()
@click.option("--provider", required=True, help="The harness.")
@click.option("--name", required=True, help="What to call it.")
@click.option(
    "--cwd", type=click.Path(path_type=Path), default=".", help="Its workspace.  [default: here]"
)
@click.option("--body", help="Its first message.")
@output.json_option
def create(provider: str, name: str, cwd: Path, body: str | None) -> None:
    """Make a new session.

    It is resumed without a window whenever it has mail.
    """

    def render(shown: Json) -> None:
        agents.render(shown)
        if shown["message"]:
            messages.receipt(shown["message"])

    output.show(
        lifecycle.create(provider, name, cwd, body=body, creator=identity.of_shell()), render
    )


@click.command()
@options.agent_argument
@click.argument("name")
@output.json_option
def rename(agent: str, name: str) -> None:
    """Call AGENT by NAME, in its harness too if possible."""
    output.show(lifecycle.rename(resolving.agent(agent), name), agents.render)


@click.command()
@click.argument("provider")
@click.option("-n", "--name", required=True, shell_complete=options.agent_names, help="The agent.")
@click.argument("args", metavar="[-- ARGS]", nargs=-1, type=click.UNPROCESSED)
def launch(provider: str, name: str, args: tuple[str, ...]) -> None:
    """Open a name's conversation in this terminal.

    A name that has none gets a new one.
    """
    argv, env, cwd = lifecycle.launch(provider, name, args, Path.cwd())
    sys.exit(processes.replace_self(argv, env=env, cwd=cwd))
