"""The harnesses that AxiOwl can be installed into, and the installation that they are given."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from axiowl import paths
from axiowl.errors import UsageError
from axiowl.providers import table
from axiowl.providers.integration import Integration, Site
from axiowl.system import processes, sockets


class Harness(NamedTuple):
    """The families that share one integration. `name` is what `axiowl install` takes."""

    name: str
    families: tuple[table.Family, ...]

    @property
    def integration(self) -> Integration:
        return table.integration_of(self.families[0])


def every() -> list[Harness]:
    groups: dict[str, list[table.Family]] = {}
    for family in table.HARNESSES:
        groups.setdefault(family.integration, []).append(family)
    return [Harness(families[0].name, tuple(families)) for families in groups.values()]


def named(spellings: Sequence[str]) -> list[Harness]:
    families = {table.family_of(table.normalise(spelling)) for spelling in spellings}
    for family in families.difference(table.HARNESSES):
        known = ", ".join(harness.name for harness in every())
        raise UsageError(f"{family.name} is built in and needs no install", f"Harnesses: {known}.")
    return [harness for harness in every() if families.intersection(harness.families)]


def site() -> Site:
    return Site(
        table.without_session_identity(os.environ),
        paths.state_root(),
        processes.python_module("axiowl", "mcp"),
        sockets.address_prefix(create=False),
    )
