"""How a message looks in a terminal."""

from datetime import datetime

import click

from axiowl.cli import output
from axiowl.model import Json, State

_COLOURS = {
    State.ACCEPTED_BY_AXIOWL: "cyan",
    State.ACCEPTED_BY_PROVIDER: "green",
    State.DEGRADED: "yellow",
    State.UNKNOWN: "yellow",
    State.FAILED: "red",
}


def local_time(stamp: str, shape: str = "%m-%d %H:%M:%S") -> str:
    return datetime.fromisoformat(stamp).astimezone().strftime(shape)


def _gist(body: str | None, length: int) -> str:
    return "(not for this agent to read)" if body is None else output.one_line(body[:200])[:length]


def receipt(shown: Json, *, err: bool = False) -> None:
    waiting = shown["waiting"] and f"{shown['waiting']} ({shown['reason']})"
    output.fields(
        ("Message ID", shown["message_id"]),
        ("Delivery state", shown["state"]),
        ("Waiting", waiting),
        ("Provider", shown["provider"]),
        ("Delivery log", shown["delivery_log"]),
        err=err,
    )


def timeline(shown: Json) -> None:
    headline = f"{shown['state']}, proof: {shown['proof']}"
    if shown["waiting"]:
        headline += f", waiting: {shown['waiting']}"
    output.say(headline, fg=_COLOURS[shown["state"]], bold=True)
    provider = f" ({shown['provider']})" if shown["provider"] else ""
    ends = output.one_line(f"{shown['from']} -> {shown['to']}{provider}")
    output.say(f"{shown['message_id']}  {ends}")
    output.say(f"Text: {_gist(shown['body'], 90)}\n", dim=True)
    width = max((len(stage["stage"]) for stage in shown["stages"]), default=0)
    for stage in shown["stages"]:
        at = local_time(stage["at"], "%H:%M:%S.%f")[:-3]
        result = click.style(
            f"{stage['result']:5}", fg="green" if stage["result"] == "ok" else "red"
        )
        name, detail = output.one_line(stage["stage"]), output.one_line(stage["detail"])
        click.echo(f"  {at}  {result}  {name:{width}}  {detail}".rstrip())
    click.echo()
    output.fields(
        ("Last proven stage", shown["last_proven_stage"]),
        ("Reason", shown["reason"]),
        ("Proves", shown["proves"]),
        ("Does not prove", shown["does_not_prove"]),
        ("Expires", shown["waiting"] and local_time(shown["expires_at"])),
    )
    output.say(f"Next: {output.one_line(shown['next_step'])}", bold=True)


def letter(shown: Json) -> None:
    """A whole message. The text is indented, so it cannot pass for another message's header."""
    sender = output.one_line(shown["from"])
    if not shown["vouched"]:
        sender += f" (claimed by {shown['claimed_by']})" if shown["claimed_by"] else " (claimed)"
    notes = [f"in reply to {shown['reply_to'][:8]}"] if shown["reply_to"] else []
    notes += ["expects a reply"] * shown["expect_reply"]
    heading = f"{shown['message_id']}  {local_time(shown['created_at'])}  from {sender}"
    output.say(", ".join([heading, *notes]), bold=True)
    output.say("".join(f"    {line}\n" for line in output.safe(shown["body"]).splitlines()))


def table(rows: list[Json]) -> None:
    output.table(("ID", "SENT", "FROM", "TO", "STATE", "PROOF", "TEXT"), list(map(cells, rows)))


def cells(shown: Json) -> tuple[str, ...]:
    state = f"waiting: {shown['waiting']}" if shown["waiting"] else shown["state"]
    sent, text = local_time(shown["created_at"]), _gist(shown["body"], 80)
    return shown["message_id"][:8], sent, shown["from"], shown["to"], state, shown["proof"], text
