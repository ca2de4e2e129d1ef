"""Printing. Whatever came from a user, a model or a file stays text on the terminal."""

import json
import re
import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import click

from axiowl.errors import AxiOwlError

FAILED, BAD_USAGE, TIMED_OUT = 1, 2, 3

# Control characters other than tab and newline, and those that reorder a line.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_JSON = "axiowl.json"

Command = TypeVar("Command", bound=Callable[..., Any])
Data = TypeVar("Data")


def json_option(command: Command) -> Command:
    def remember(ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
        ctx.meta[_JSON] = wanted

    return click.option(
        "--json",
        is_flag=True,
        is_eager=True,
        expose_value=False,
        callback=remember,
        help="Print JSON.",
    )(command)


def wants_json() -> bool:
    return bool(click.get_current_context().meta.get(_JSON))


def safe(text: object) -> str:
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], str(text).replace("\r\n", "\n"))


def one_line(text: object) -> str:
    return " ".join(safe("" if text is None else text).split())


def say(text: object = "", *, err: bool = False, **style: Any) -> None:
    click.echo(click.style(safe(text), **style) if style else safe(text), err=err)


def show(data: Data, render: Callable[[Data], object]) -> None:
    """Print `data` as JSON if that was asked for, and otherwise through `render`."""
    if wants_json():
        click.echo(json.dumps(data))
    else:
        render(data)


def fields(*pairs: tuple[str, object], err: bool = False) -> None:
    """Lines of `Label: value`. Those with no value are left out."""
    for label, value in pairs:
        if value not in (None, ""):
            say(f"{label}: {safe(value).replace(chr(10), ' ')}", err=err)


def table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """The last column gives way when a terminal is narrow."""
    cells = [[one_line(cell) for cell in row] for row in rows]
    if sys.stdout.isatty():
        _terminal_table(headings, cells)
        return
    widths = [min(40, max(map(len, column))) for column in zip(headings, *cells, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in (headings, *cells))
    click.echo("\n".join(lines))


def _terminal_table(headings: Sequence[str], cells: list[list[str]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=None, pad_edge=False, expand=True)
    for heading in headings[:-1]:
        grid.add_column(heading, no_wrap=True, max_width=36)
    grid.add_column(headings[-1], no_wrap=True, ratio=1)
    for row in cells:
        grid.add_row(*map(Text, row))
    Console().print(grid)


def report_error(error: AxiOwlError) -> None:
    if wants_json():
        shown = {"ok": False, "error": error.cause, "next_step": error.next_step}
        click.echo(json.dumps((error.receipt or {}) | shown))
    say(f"Error: {error}", err=True)
    if error.receipt:
        fields(("Message ID", error.receipt["message_id"]), ("Delivery state", "failed"), err=True)
