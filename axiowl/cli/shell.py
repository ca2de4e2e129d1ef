"""Whose shell a command runs in, at no cost to a person's own."""

import os

from axiowl.providers import table
from axiowl.store.models import Agent


def is_an_agents() -> bool:
    return any(os.environ.get(family.shell_variable) for family in table.HARNESSES)


def agent() -> Agent | None:
    if not is_an_agents():
        return None
    from axiowl.routing import identity

    return identity.of_shell()
