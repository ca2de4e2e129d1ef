"""A database of each schema opens with nothing lost, and its mail goes on."""

import sqlite3
import time
from contextlib import closing

import pytest

from axiowl.store import database, migrations
from tests.upgrade import snapshot


@pytest.fixture(params=range(1, migrations.latest_version() + 1))
def old(request, desk):
    """The desk, on a stored database, a minute after that was made."""
    stored = snapshot.file_of(request.param)
    assert stored.exists(), "run `python -m tests.upgrade.snapshot`"
    desk.sandbox.state.mkdir()
    with closing(sqlite3.connect(desk.sandbox.state / "axiowl.db")) as db:
        db.executescript(stored.read_text("utf-8").replace(snapshot.ROOT, str(desk.sandbox.root)))
        (made_at,) = db.execute("SELECT max(created_at) FROM message").fetchone()
    desk.skipped = made_at + 60 - time.time()
    return desk


def schema_of(connection):
    return {sql for (sql,) in connection.execute("SELECT sql FROM sqlite_master")}


def test_it_ends_with_the_schema_of_a_new_database(old):
    with closing(sqlite3.connect(":memory:")) as new:
        migrations.migrate(new)
        assert schema_of(database.connection()) == schema_of(new), "a stored step has changed"
    assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_names_policies_and_nodes_are_kept(old):
    assert old.agent("Reviewer")["provider_session_id"] == snapshot.REVIEWER
    assert "rev" in old.agent("Reviewer")["aliases"]
    assert old.agent("Builder")["max_hops"] == 7
    (node,) = old.json("node", "list")
    assert (node["node_id"], node["host"], node["ssh_user"]) == ("lab", "lab.invalid", "me")


def test_waiting_mail_goes_in_order_and_delivered_mail_does_not_go_again(old):
    reviewer = old.session(session_id=snapshot.REVIEWER)
    builder = old.session(session_id=snapshot.BUILDER)
    by_body = {row["body"]: row["message_id"] for row in old.json("list", "messages")}
    assert old.standing(by_body[snapshot.WAITING[0]]) == ("accepted_by_axiowl", "session_closed")
    assert old.send("Reviewer", "delivered", "--key", "once") == by_body["delivered"]
    old.work()

    assert builder.ids() == [by_body[body] for body in snapshot.WAITING]
    assert snapshot.WAITING[1] in builder.texts()[1]
    assert reviewer.ids() == []
    assert old.status(by_body["delivered"])["proof"] == "reply"
    assert "provider_write_succeeded" in old.stages(by_body["delivered"])
    assert [row["body"] for row in old.json("inbox")] == ["unread"]
    assert [row["body"] for row in old.json("inbox", "--as", "ci")] == ["has a task in the queue"]
