"""`status`."""

import click

from axiowl.cli import messages, output, shell
from axiowl.delivery import receipts
from axiowl.model import Json
from axiowl.store.messages import find


@click.command()
@click.argument("message_id", metavar="[ID]", required=False)
@output.json_option
def status(message_id: str | None) -> None:
    """Show how far a message got, or what needs you.

    A prefix of the message's id is enough.
    """
    if message_id is not None:
        output.show(receipts.status(find(message_id), shell.agent()), messages.timeline)
        return
    from axiowl.team.overview import overview

    output.show(overview(), _render)


def _render(shown: Json) -> None:
    output.say("Needs you:" if shown["needs_owner"] else "Nothing needs you.", bold=True)
    for need in shown["needs_owner"]:
        output.say(f"  {output.one_line(need['what'])}", fg="yellow")
        for command in need["commands"].values():
            output.say(f"      {command}")
    output.say()
    worker, service = shown["worker"], shown["local_service"]
    output.fields(
        ("State root", shown["state_root"]),
        ("Database", shown["database"]),
        *(("Log", log) for log in shown["logs"]),
        ("Executable", shown["executable"]),
        ("Version", shown["version"]),
        ("Integrations", ", ".join(shown["integrations"]) or "none (run `axiowl install`)"),
        ("Role", shown["role"]),
        ("Agents", shown["agents"]),
        ("Nodes", shown["nodes"]),
        ("Queue depth", shown["queue_depth"]),
        ("Worker", describe_worker(worker)),
        ("Local service", service.get("url") or "not running (`axiowl ui` starts it)"),
    )


def describe_worker(worker: Json) -> str:
    if not worker["running"]:
        return "not running (it starts on the next send)"
    return (
        f"running (pid {worker['pid']}, version {worker['version']})"
        if "pid" in worker
        else "starting"
    )
