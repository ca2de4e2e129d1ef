"""Sparing a worker's first write the imports that it needs."""

import threading
from importlib import import_module

_SECONDS = 0.3  # the mail that started the worker goes first, whichever harness it is for


def import_soon(*modules: str) -> None:
    timer = threading.Timer(_SECONDS, lambda: [import_module(module) for module in modules])
    timer.daemon = True
    timer.start()
