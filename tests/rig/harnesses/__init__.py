"""One driver for each harness. The conformance suite runs against every one found here."""

import importlib
import pkgutil

from tests.rig.harness import Harness


def drivers():
    """Every `Harness` class defined in this package that names its own `provider`."""
    names = (f"{__name__}.{module.name}" for module in pkgutil.iter_modules(__path__))
    return [
        value
        for name in sorted(names)
        for value in vars(importlib.import_module(name)).values()
        if isinstance(value, type)
        and issubclass(value, Harness)
        and (value.__module__ + ".").startswith(name + ".")
        and "provider" in vars(value)
    ]
