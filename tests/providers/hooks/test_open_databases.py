"""Telling from SQLite's own lock that a harness has a session open."""

import subprocess
import sys

import pytest

from axiowl.providers.plumbing import wal_db
from axiowl.system.open_databases import opened_by
from tests.rig import eventually, processes

HOLD = """
import sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.executescript("PRAGMA journal_mode=WAL; CREATE TABLE t (x); INSERT INTO t VALUES (1)")
print(flush=True)
sys.stdin.read()
"""
ASK = "import sys, axiowl.system.open_databases as o; print(o.opened_by(sys.argv[1]))"


@pytest.fixture
def held(sandbox):
    path = sandbox.root / "store.db"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    holder = sandbox.spawn(sys.executable, "-c", HOLD, path, **pipes)
    holder.stdout.readline()
    return path, holder


def test_a_database_is_open_until_its_process_dies_though_its_files_stay(held):
    path, holder = held
    assert opened_by(path) == (0 if sys.platform == "win32" else holder.pid)
    with wal_db.unseen(path) as db:
        assert db.execute("SELECT x FROM t").fetchone()["x"] == 1
    processes.kill_tree(holder.pid)
    eventually(lambda: opened_by(path) is None, "the lock to go")
    assert path.with_name("store.db-shm").exists()


@pytest.mark.posix
def test_our_own_reading_of_a_killed_sessions_log_does_not_make_it_look_open(held, sandbox):
    path, holder = held
    holder.kill()
    holder.wait()
    with wal_db.unseen(path) as db:
        assert db.execute("SELECT x FROM t").fetchone()["x"] == 1
        assert sandbox.run(sys.executable, "-c", ASK, path).stdout == "None\n"
