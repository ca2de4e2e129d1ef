"""Discovery by scope, as the front doors offer it."""

from collections.abc import Callable

from axiowl.model import REMOTE, Json
from axiowl.providers import table
from axiowl.registry import discovery
from axiowl.routing import remote


def discover(scope: str, progress: Callable[[int], None] | None = None) -> Json:
    """`scope` is `all` (this machine only), one provider, or `remote`."""
    if scope.strip().lower() == "all":
        return discovery.discover(table.HARNESSES, progress)
    family = table.family_of(table.normalise(scope))
    if family.name == REMOTE:
        return remote.discover()
    if family in table.HARNESSES:
        return discovery.discover([family], progress)
    return discovery.summary([discovery.report(family, {}, [], found=True)])
