"""Parameter types that several commands share."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import click

from axiowl import paths, settings
from axiowl.errors import AxiOwlError, UsageError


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


def agent_names(_ctx: click.Context, _param: click.Parameter, typed: str) -> list[str]:
    """Shell completion for a target."""
    from axiowl.registry import names
    from axiowl.team import roster

    with suppress(AxiOwlError):
        if paths.database().exists():
            known = (row["address"] for row in roster.list_agents(refresh=False).rows)
            return [name for name in known if names.key_of(name).startswith(names.key_of(typed))]
    return []


agent_argument = click.argument("agent", shell_complete=agent_names)
