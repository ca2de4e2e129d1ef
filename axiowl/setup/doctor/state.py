"""Checks of AxiOwl itself: its state root, and the processes that run on it."""

import sys
from collections.abc import Iterator
from contextlib import suppress

import psutil

from axiowl import __version__, paths, settings
from axiowl.model import Json
from axiowl.providers.integration import Finding, Severity
from axiowl.store.database import execute, transaction
from axiowl.system import worker
from axiowl.team import mcp_servers, overview

_LARGE = 500 * 10**6


def folder() -> Iterator[Finding]:
    root = paths.create_state_root()
    if sys.platform != "win32" and root.stat().st_mode & 0o077:
        what = f"other users can open the state root {root}, which holds every message"
        yield Finding(Severity.PROBLEM, what, f"Run `chmod 700 {root}`.")
    else:
        yield Finding(Severity.OK, f"state root {root}")


def configuration() -> Iterator[Finding]:
    settings.current()
    if paths.config_file().exists():
        yield Finding(Severity.OK, "config.toml is valid")


def database() -> Iterator[Finding]:
    with transaction():
        pass
    yield Finding(Severity.OK, "the database can be written")


def soundness() -> Iterator[Finding]:
    """It reads the whole database, which takes seconds for each gigabyte."""
    pages, page_size = (execute(f"PRAGMA page_{of}").fetchone()[0] for of in ("count", "size"))
    if (size := pages * page_size) > _LARGE:
        what = f"reading all {size // 10**6:,} MB of it takes a while; every other check is done"
        yield Finding(Severity.NOTE, what, "`axiowl prune` deletes old messages.")
    if execute("PRAGMA quick_check(1)").fetchone()[0] == "ok":
        yield Finding(Severity.OK, "the database is sound")
    else:
        fix = (
            "Run `axiowl worker stop`; restore it from a backup, or move it aside to start afresh."
        )
        yield Finding(Severity.PROBLEM, f"{paths.database()} is damaged", fix)


def running_parts() -> Iterator[Finding]:
    described: Json = worker.describe()
    restart = "Run `axiowl worker stop`, then `axiowl worker start`."
    if not described["running"]:
        yield Finding(Severity.OK, "the worker is not running; it starts on the next send")
    elif "pid" not in described:
        yield Finding(Severity.NOTE, "the worker is starting", "If this lasts, read worker.log.")
    elif _is_suspended(pid := described["pid"]):
        what = f"the worker (pid {pid}) is suspended, so no mail moves"
        yield Finding(Severity.PROBLEM, what, f"Run `kill -CONT {pid}`.")
    else:
        yield _skew("the worker", pid, described["version"], restart)
    if (page := overview.local_service())["running"]:
        yield _skew("the page", page["pid"], page["version"], "Restart `axiowl ui`.")
    current = 0
    for pid, version in mcp_servers.running().items():
        if version == __version__:
            current += 1
        else:
            yield _skew("an MCP server", pid, version, "Restart the session that started it.")
    if current:
        yield Finding(Severity.OK, f"{current} MCP server(s) of this version running")


def _skew(part: str, pid: object, version: object, fix: str) -> Finding:
    if version == __version__:
        return Finding(Severity.OK, f"{part} is running (pid {pid})")
    what = f"{part} (pid {pid}) is stale: it runs version {version}, not {__version__}"
    return Finding(Severity.NOTE, what, fix)


def _is_suspended(pid: int) -> bool:
    with suppress(psutil.Error):
        return psutil.Process(pid).status() == psutil.STATUS_STOPPED
    return False
