"""The database: its format, and what a send does when it cannot be written."""

import os
import sqlite3
import sys
from contextlib import closing

import pytest

from axiowl import paths
from axiowl.store import database, migrations, models
from axiowl.system import locks

SEND = ("send", "--to", "operator", "--from", "operator")


def test_the_models_describe_the_migrated_schema(desk):
    for model in models.Row.__subclasses__():
        columns = database.execute(f"PRAGMA table_info({model._meta.table_name})").fetchall()
        assert {column[1] for column in columns} == set(model._meta.fields)


def test_a_later_step_migrates_in_place_and_a_failed_one_changes_nothing(desk, monkeypatch):
    sent, first = desk.send("operator"), migrations.STEPS
    for script, status in (
        ("DROP TABLE text; NONSENSE", 1),
        ("ALTER TABLE node ADD colour TEXT", 0),
    ):
        database.close()
        monkeypatch.setattr(migrations, "STEPS", (*first, ("next", script)))
        shown = desk.json("status", sent, status=status)
    assert (shown["body"], migrations.version_of(database.connection())) == (
        "hello",
        len(first) + 1,
    )


@pytest.mark.parametrize("reopened", [False, True], ids=["while running", "at start"])
def test_a_database_from_a_newer_version_is_refused(desk, reopened):
    database.execute("PRAGMA user_version = 999")
    if reopened:
        database.close()
    assert "from a newer AxiOwl" in desk.receipt("operator", status=1)["error"]


def test_a_file_that_is_no_database_is_named_and_left_alone(desk):
    paths.create_state_root()
    paths.database().write_text("my notes " * 100)
    assert "damaged" in desk.receipt("operator", status=1)["next_step"]
    assert paths.database().read_text() == "my notes " * 100


def test_a_locked_database_gives_an_error_and_no_delivery(desk, monkeypatch):
    monkeypatch.setattr(database, "_BUSY_PATIENCE", 0.1)
    desk.send("operator", "before")
    with closing(sqlite3.connect(paths.database(), isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        error = desk.receipt("operator", "during", status=1)
    assert ("locked" in error["error"], "message_id" in error) == (True, False)
    assert [row["body"] for row in desk.json("inbox")] == ["before"]


def test_a_stopped_writer_makes_a_send_fail_rather_than_hang(desk, monkeypatch):
    monkeypatch.setattr(database, "_LOCK_PATIENCE", 0.1)
    desk.send("operator", "before")
    with locks.holding(paths.run_file("write.lock"), 1):
        assert "has held" in desk.receipt("operator", "during", status=1)["error"]
    monkeypatch.setattr(database, "_LOCK_PATIENCE", 20)
    assert [row["body"] for row in desk.json("inbox")] == ["before"]


@pytest.mark.posix
def test_a_full_disk_gives_an_id_and_one_delivery_or_an_error_and_none(sandbox):
    sandbox.json("worker", "start")
    outcomes = {}
    for number in range(6):
        body = f"{number} " + "x" * 100_000
        limited = ("sh", "-c", 'ulimit -f 1400 && exec axiowl "$@"', "sh")
        outcomes[body] = sandbox.run(*limited, *SEND, "--stdin", stdin=body)
    failed = [done for done in outcomes.values() if done.returncode]
    assert 0 < len(failed) < len(outcomes)
    assert all("Free some space" in done.stderr and not done.stdout for done in failed)
    accepted = [body for body, done in outcomes.items() if not done.returncode]
    assert [row["body"] for row in sandbox.json("inbox")] == accepted


@pytest.mark.posix
def test_only_its_owner_can_read_the_state_root(desk):
    desk.sandbox.state.mkdir(mode=0o755)
    desk.send("operator")
    assert desk.sandbox.state.stat().st_mode & 0o077 == 0


def test_the_state_root_follows_the_environment(sandbox, monkeypatch):
    assert paths.state_root() == sandbox.state
    monkeypatch.delenv("AXIOWL_HOME")
    if sys.platform == "win32":
        assert str(paths.state_root()) == os.environ["LOCALAPPDATA"] + "\\AxiOwl"
        return
    assert paths.state_root() == sandbox.home / ".axiowl"
    monkeypatch.setenv("XDG_STATE_HOME", str(sandbox.tmp))
    assert paths.state_root() == sandbox.tmp / "axiowl"
