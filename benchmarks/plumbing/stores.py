"""Filled stores. Filling takes minutes, so each is kept until its schema or filler changes."""

import os
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from benchmarks.plumbing import installation
from benchmarks.plumbing.machine import Machine
from tests.rig.programs import REPOSITORY

MESSAGES, AGENTS = 1_000_000, 10_000

_FOLDER = installation.CACHE / "stores"
_FILL = "from benchmarks.population import fill; fill(messages={}, agents={})"
_MADE_FROM = ("axiowl/store/migrations.py", "benchmarks/population.py")


def give(machine: Machine, messages: int, agents: int) -> None:
    """Give a new machine a history, in which `agent-0` to `agent-11` are mailboxes."""
    machine.state.mkdir(mode=0o700)
    shutil.copyfile(_filled(messages, agents), machine.state / "axiowl.db")
    with closing(sqlite3.connect(machine.state / "axiowl.db")) as store, store:
        # As discovery leaves them. `registry import` takes any other name for one that was given.
        store.execute("UPDATE agent SET title = display_name WHERE NOT named")
    os.sync()  # or the first durable commits would pay for the copy


def _filled(messages: int, agents: int) -> Path:
    version = installation.digest(REPOSITORY / name for name in _MADE_FROM)
    store = _FOLDER / f"{messages}-{agents}-{version}.db"
    if not store.exists():
        _FOLDER.mkdir(exist_ok=True)
        for outdated in _FOLDER.glob(f"{messages}-{agents}-*"):
            outdated.unlink()
        with Machine() as filler:
            fill = (sys.executable, "-c", _FILL.format(messages, agents))
            filler.run(*fill, cwd=REPOSITORY, check=True, timeout=None)
            shutil.move(filler.state / "axiowl.db", store.with_suffix(".part"))
        store.with_suffix(".part").rename(store)
    return store
