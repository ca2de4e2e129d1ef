"""Parameter types that several commands share."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import click

from axiowl import settings
from axiowl.cli.completion import agent_names as agent_names
from axiowl.errors import UsageError


def words(choices: Iterable[str]) -> "click.Choice[str]":
    return click.Choice([str(choice) for choice in choices], case_sensitive=False)


class Duration(click.ParamType[float]):
    """Seconds, from `90s`, `2h` and the like. With `bare`, a plain number is seconds too."""

    name = "duration"

    def __init__(self, *, bare: bool = False) -> None:
        self._bare = bare

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        if self._bare:
            with suppress(ValueError):
                if float(value) >= 0:
                    return float(value)
        try:
            return settings.parse_duration(str(value))
        except UsageError as error:
            self.fail(str(error), param, ctx)


agent_argument = click.argument("agent", shell_complete=agent_names)
