"""The connection, and the write transaction that everything else goes through."""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from peewee import SqliteDatabase

from axiowl import __version__, paths
from axiowl.errors import StoreError
from axiowl.store import migrations
from axiowl.system import locks, worker

_LOCK_PATIENCE = 20.0  # our own writers queue for milliseconds each
_BUSY_PATIENCE = 5.0  # some other program has the database open for writing


class _ThreadState(threading.local):
    path: Path | None = None
    connection: sqlite3.Connection | None = None
    durable: bool | None = None
    deferred: dict[tuple[Any, ...], None] | None = None  # set while a transaction is open


_thread = _ThreadState()
_writers = threading.Lock()

# Models are bound to this for SQLite's dialect only; statements run through `execute`.
dialect = SqliteDatabase(None)


def connection() -> sqlite3.Connection:
    if _thread.connection and _thread.deferred is not None:
        return _thread.connection
    path = paths.database()
    if _thread.connection is None or _thread.path != path:
        close()
        with _explained():
            _thread.connection, _thread.path = _connect(path), path
    return _thread.connection


def close() -> None:
    if _thread.connection is not None:
        _thread.connection.close()
    _thread.connection = _thread.durable = None


def _connect(path: Path) -> sqlite3.Connection:
    paths.create_state_root()
    opened = sqlite3.connect(
        path, timeout=_BUSY_PATIENCE, isolation_level=None, cached_statements=256
    )
    try:
        opened.execute("PRAGMA fullfsync = ON")  # on macOS a plain fsync stops at the drive's cache
        opened.create_function("casefold", 1, str.casefold, deterministic=True)
        if _known_version(opened) < migrations.latest_version():
            worker.succeed()  # one that runs could not read the result
            with _write_lock():
                migrations.migrate(opened)
    except BaseException:
        opened.close()
        raise
    return opened


def _known_version(opened: sqlite3.Connection) -> int:
    version = migrations.version_of(opened)
    if version > migrations.latest_version():
        raise StoreError(
            f"{paths.database()} has format {version}, from a newer AxiOwl than this one "
            f"({__version__}, format {migrations.latest_version()})",
            "Upgrade AxiOwl; if you just did, restart this program or session.",
        )
    return version


@contextmanager
def _write_lock() -> Iterator[None]:
    """SQLite's own busy handler lets one writer starve; a lock with a queue does not."""
    with _writers, locks.holding(paths.run_file("write.lock"), _LOCK_PATIENCE):
        yield


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        raise _store_error(error) from error


def _store_error(error: Exception) -> StoreError:
    said = str(error).lower()
    if "locked" in said or isinstance(error, TimeoutError):
        step = "Close or resume the program that holds it, and try again."
    elif "full" in said or "space" in said or "i/o" in said:
        step = "Free some space on that disk, and try again."
    elif "not a database" in said or "malformed" in said:
        step = "It is damaged: restore it from a backup, or move it aside to start afresh."
    else:
        step = (
            "Check that the folder is yours and writable. An agent's sandboxed shell "
            "cannot write there: use the MCP tool axiowl_send_message instead."
        )
    return StoreError(f"cannot use {paths.database()} ({error}); nothing was changed", step)


def execute(sql: str, params: Sequence[Any] = ()) -> sqlite3.Cursor:
    try:
        return connection().execute(sql, params)
    except sqlite3.Error as error:
        raise _store_error(error) from error


@contextmanager
def transaction(*, durable: bool = False) -> Iterator[None]:
    """The only writer on this state root until the block ends. Inner blocks join the outer.

    A `durable` commit survives power loss. Any other is lost whole or not at all.
    """
    if _thread.deferred is not None:
        yield
        return
    opened = connection()
    with _explained(), _write_lock():
        if _thread.durable != durable:
            opened.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            _thread.durable = durable
        opened.execute("BEGIN IMMEDIATE")
        deferred = _thread.deferred = {}
        try:
            _known_version(opened)
            yield
            opened.execute("COMMIT")
        except BaseException:
            with suppress(sqlite3.Error):
                opened.rollback()
            raise
        finally:
            _thread.deferred = None
        for action, *args in deferred:
            with suppress(OSError):  # the commit stands, whatever happens to a bell or a mirror
                action(*args)


def after_commit(action: Callable[..., object], *args: object) -> None:
    """Run `action(*args)` once if this transaction commits, before the next writer starts."""
    assert _thread.deferred is not None, "not in a transaction"
    _thread.deferred[action, *args] = None


def transaction_token() -> object:
    """An object that is the same for as long as this transaction lasts."""
    assert _thread.deferred is not None, "not in a transaction"
    return _thread.deferred


def data_version() -> int:
    """A number that changes when any other connection commits."""
    return int(execute("PRAGMA data_version").fetchone()[0])
