"""`list agents` and `list messages`."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from axiowl.cli import messages, options, output, shell
from axiowl.model import Json
from axiowl.store.models import Message


@click.group("list")
def list_group() -> None:
    """List agents or messages."""


@list_group.command("agents")
@click.option("--all", "everything", is_flag=True, help="Every row, with why it is not sendable.")
@click.option("--provider", help="Only this provider's.")
@click.option("--here", is_flag=True, help="Only this workspace's.")
@output.json_option
def list_agents(everything: bool, provider: str | None, here: bool) -> None:
    """List agents.

    The open and the named ones, with this workspace first, then the most recent others.
    """
    from axiowl.team import roster

    listed = roster.list_agents(
        everything=everything, provider=provider, workspace=str(Path.cwd()), here_only=here
    )
    rows, omitted = listed.rows(), listed.omitted
    headings = ("NAME", "PROVIDER", "NODE", "CONDITION", "WAITING", "AGENT ID", "WORKSPACE")
    output.show(rows, lambda rows: output.table(headings, [_agent_cells(row) for row in rows]))
    if omitted:
        output.say(f"... and {omitted} more; --all lists them.", err=output.wants_json())
    elif not output.wants_json() and all(row["provider"] == "mailbox" for row in rows):
        output.say("No sessions are listed. `axiowl discover all` looks for them.")


def _agent_cells(row: Json) -> tuple[object, ...]:
    waiting = f"{row['waiting_count']} {row['waiting'] or ''}" if row["waiting_count"] else ""
    where = row["workspace_path"]
    if not row["sendable"]:
        where = f"not sendable: {row['not_sendable_because']}"
    elif row["condition"] == "binding-conflict":
        where = f"bound to {row['provider_session_id']}, showing {row['conflicting_session_id']}"
    elif row["condition"] == "inactive":
        where = row["evidence_summary"]
    return (
        row["display_name"],
        row["provider"],
        row["node_id"],
        row["condition"],
        waiting,
        row["agent_id"],
        where,
    )


@list_group.command("messages")
@click.option("--agent", shell_complete=options.agent_names, help="To or from this agent.")
@click.option("--state", help="In this delivery state.")
@click.option("--since", type=options.Duration(), help="Sent within this time, such as 12h.")
@click.option("--unanswered", is_flag=True, help="Expecting a reply that has not come.")
@click.option("--thread", metavar="ID", help="In the thread of this message.")
@click.option("--search", help="Holding this text, in any case.")
@click.option(
    "--limit",
    type=click.IntRange(0),
    default=100,
    show_default=True,
    help="The newest N; 0 for all.",
)
@click.option("--follow", is_flag=True, help="Go on printing messages as they come.")
@output.json_option
def list_messages(limit: int, follow: bool, **chosen: object) -> None:
    """List the history, oldest first."""
    from axiowl.delivery import receipts
    from axiowl.team import history

    filters, reader = history.Filters(**chosen), shell.agent()  # type: ignore[arg-type]

    def rows_of(mail: Iterable[Message]) -> Iterator[Json]:
        rows = (receipts.row(message, reader) for message in mail)
        # A match would give away what a withheld text holds.
        return (row for row in rows if row["body"] is not None or not filters.search)

    if follow:
        for row in rows_of(history.follow(filters, limit or None)):
            output.show(row, lambda row: output.say("  ".join(messages.cells(row))))
        return
    found = history.find(filters, limit=limit + 1 if limit else None)
    newest = found[-limit:]
    output.show(list(rows_of(newest)), messages.table)
    if len(found) > len(newest):
        output.say(f"These are the newest {limit}; --limit 0 lists all.", err=True)
