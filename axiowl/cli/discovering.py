"""`discover`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from axiowl.cli import output
from axiowl.model import Json
from axiowl.team import searching


@click.command()
@click.argument("scope")
@output.json_option
def discover(scope: str) -> None:
    """Find sessions. SCOPE is `all` (this machine), a provider, or `remote`."""
    with _progress() as advance:
        report = searching.discover(scope, advance)
    output.show(report, _render)
    if not report["ok"]:
        sys.exit(output.FAILED)


@contextmanager
def _progress() -> Iterator[Callable[[int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress

    columns = ("Reading sessions", BarColumn(), "{task.completed}")
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda count: bar.advance(task, count)


def _render(report: Json) -> None:
    rows = [
        (row["provider"], row["new_rows"], row["updated_rows"], row["total_rows"], _verdict(row))
        for row in report["providers"]
    ]
    output.table(("PROVIDER", "NEW", "UPDATED", "TOTAL", "RESULT"), rows)
    output.fields(("Could not read", report["failure_reason"]), err=True)


def _verdict(row: Json) -> str:
    if not row["ok"]:
        return "partly read"
    return "ok" if row["found"] else "not found here"
