"""`policy`, `external`, `resolve` and `prune`."""

import click

from axiowl import settings
from axiowl.cli import agents, messages, options, output
from axiowl.delivery import receipts
from axiowl.errors import UsageError
from axiowl.model import External, Json, Policy, WhenClosed
from axiowl.routing import identity
from axiowl.team import controls, pruning, stuck_mail

_ACTIONS = {"abandon": stuck_mail.abandon, "release": stuck_mail.release}


@click.command()
@options.agent_argument
@click.argument("word", type=options.words(Policy), required=False)
@click.option(
    "--when-closed", type=options.words(WhenClosed), help="What mail does while it is closed."
)
@click.option("--max-hops", type=click.IntRange(1, 10**9), help="Its own limit for the loop guard.")
@output.json_option
def policy(
    agent: str, word: Policy | None, when_closed: WhenClosed | None, max_hops: int | None
) -> None:
    """Show or set what happens to AGENT's mail.

    `accept` also lets agents' mail through when the session bypasses approvals.
    """
    if word or when_closed or max_hops:
        identity.require_owner()
    agents.show(controls.set_policy(agent, word, when_closed, max_hops))


@click.command()
@options.agent_argument
@click.argument("level", type=options.words(External))
@output.json_option
def external(agent: str, level: External) -> None:
    """Choose which mail from other machines AGENT takes."""
    identity.require_owner()
    agents.show(controls.set_external(agent, level))


@click.command()
@click.argument("words", metavar="[ID] abandon|release", nargs=-1, required=True)
@click.option(
    "--agent", shell_complete=options.agent_names, help="All of this agent's waiting mail."
)
@output.json_option
def resolve(words: tuple[str, ...], agent: str | None) -> None:
    """Give up on mail, or let held mail go."""
    identity.require_owner()
    *ids, action = words
    if action.lower() not in _ACTIONS or len(ids) > 1:
        raise UsageError(
            f"{' '.join(words)[:80]!r} is not an id and an action", "End with abandon or release."
        )
    mail = _ACTIONS[action.lower()](ids[0] if ids else None, agent=agent)
    rows = [receipts.row(message) for message in mail]

    def render(_: object) -> None:
        if rows:
            messages.table(rows)
        else:
            output.say(f"There is no mail to {action}.")

    output.show(rows[0] if ids else rows, render)


@click.command()
@click.option(
    "--older-than", type=options.Duration(), help="[default: the retention setting, else 30d]"
)
@click.option("--dry-run", is_flag=True, help="Only count.")
@output.json_option
def prune(older_than: float | None, dry_run: bool) -> None:
    """Delete old, settled messages. Unread and waiting mail stays."""
    identity.require_owner()
    age = older_than or settings.current().retention or settings.parse_duration("30d")

    def render(shown: Json) -> None:
        verb = "Would delete" if dry_run else "Deleted"
        output.say(
            f"{verb} {shown['messages']} messages older than {settings.format_duration(age)}."
        )

    output.show(pruning.prune(age, dry_run=dry_run), render)
