"""`registry`."""

from pathlib import Path

import click

from axiowl.cli import agents, output
from axiowl.cli.options import agent_argument
from axiowl.model import Json
from axiowl.routing import identity
from axiowl.team import controls


@click.group()
def registry() -> None:
    """Edit the list of agents."""


@registry.command("add-agent")
@click.option("--name", required=True, help="What to call it.")
@click.option("--provider", required=True, help="Its provider; mailbox for a person or script.")
@click.option("--session", help="The harness's session id. A mailbox needs none.")
@click.option("--node", help="The machine that it runs on.")
@output.json_option
def add_agent(name: str, provider: str, session: str | None, node: str | None) -> None:
    """Name a session, or make a mailbox."""
    agents.show(controls.add_agent(name, provider, session, node))


@registry.command()
@agent_argument
@click.argument("alias")
@output.json_option
def alias(agent: str, alias: str) -> None:
    """Give AGENT a further name."""
    agents.show(controls.add_alias(agent, alias))


@registry.command()
@agent_argument
@click.option(
    "--session", help="The conversation to bind; by default, the one that took its place."
)
@click.option("--with-mail", is_flag=True, help="Also move the mail that waits for the old one.")
@output.json_option
def rebind(agent: str, session: str | None, with_mail: bool) -> None:
    """Move a name to another conversation."""
    identity.require_owner()
    agents.show(controls.rebind(agent, session, with_mail=with_mail))


@registry.command()
@agent_argument
@output.json_option
def enable(agent: str) -> None:
    """Let AGENT take mail again."""
    identity.require_owner()
    agents.show(controls.set_enabled(agent, enabled=True))


@registry.command()
@agent_argument
@output.json_option
def disable(agent: str) -> None:
    """Reject new mail for AGENT, and hold what waits."""
    identity.require_owner()
    agents.show(controls.set_enabled(agent, enabled=False))


@registry.command()
@agent_argument
@output.json_option
def remove(agent: str) -> None:
    """Forget AGENT. Its history stays, and discovery may find its session again."""
    identity.require_owner()
    removed = controls.remove_agent(agent)
    shown = {"removed": removed.agent_id, "display_name": removed.label}
    output.show(shown, lambda _: output.say(f"Removed {removed.label}."))


@registry.command("export")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default=".")
@output.json_option
def export_files(folder: Path) -> None:
    """Write agents.tsv and nodes.tsv into FOLDER, or this one."""
    from axiowl.team import exchange

    done = "Wrote {agents} agents and {nodes} nodes to {folder}."
    output.show(exchange.export_files(folder), lambda shown: output.say(done.format(**shown)))


@registry.command("import")
@click.argument("source", type=click.Path(exists=True, path_type=Path), default=".")
@output.json_option
def import_files(source: Path) -> None:
    """Read agents.tsv and nodes.tsv: all of it or nothing.

    Name their folder, or one such file.
    """
    from axiowl.team import exchange

    def render(shown: Json) -> None:
        output.say(f"Read {shown['agents']} agents and {shown['nodes']} nodes.")
        output.fields(("Ignored columns", ", ".join(shown["ignored_columns"])))

    identity.require_owner()
    output.show(exchange.import_files(source), render)
