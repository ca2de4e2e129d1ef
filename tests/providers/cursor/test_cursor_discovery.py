"""Reading Cursor's files. They are built here from public descriptions of their layout."""

import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from axiowl.model import Condition
from axiowl.providers.cursor import editor_db, places
from axiowl.providers.cursor.cli import CliEdge
from axiowl.providers.cursor.editor import EditorEdge
from axiowl.providers.edge import Problem, Target
from tests.providers.cursor.chats import store_chat

KEY_VALUES = """CREATE TABLE ItemTable (key TEXT UNIQUE, value BLOB);
    CREATE TABLE cursorDiskKV (key TEXT UNIQUE, value BLOB);"""
HEADERS = """CREATE TABLE composerHeaders (composerId TEXT PRIMARY KEY, createdAt, lastUpdatedAt,
    isArchived, isSubagent, value, addedLater);"""
NAMED = {"name": "Fix the API", "workspaceIdentifier": {"uri": {"fsPath": "c:\\work\\api"}}}


def editor_database(schema):
    path = editor_db.path_in(EditorEdge().home().path)
    path.parent.mkdir(parents=True)
    db = sqlite3.connect(path, isolation_level=None)
    db.executescript(schema)
    return closing(db)


def stored(edge, since=0.0):
    return list(edge.stored(edge.home(), since))


@pytest.mark.parametrize(
    ("platform", "env", "expected"),
    [
        ("linux", {}, "/u/.config/Cursor/User"),
        ("linux", {"XDG_CONFIG_HOME": "/xdg"}, "/xdg/Cursor/User"),
        ("darwin", {"XDG_CONFIG_HOME": "/xdg"}, "/u/Library/Application Support/Cursor/User"),
        ("win32", {"APPDATA": "/u/Roaming"}, "/u/Roaming/Cursor/User"),
    ],
)
def test_the_editors_folder_on_each_system(platform, env, expected):
    assert (
        places.editor_dir({"HOME": "/u", **env}, platform).absolute() == Path(expected).absolute()
    )


def test_editor_chats_are_found_and_archived_draft_and_sub_agent_ones_are_retired():
    with editor_database(KEY_VALUES + HEADERS) as db:
        db.executemany(
            "INSERT INTO composerHeaders VALUES (?, 1000, 5000, ?, ?, ?, 0)",
            [
                ("named", 0, 0, json.dumps(NAMED)),
                ("archived", 1, 0, "{}"),
                ("helper", 0, 1, "{}"),
                ("draft", 0, 0, "{}"),
                ("null", 0, 0, None),
                ("damaged", 0, 0, '{"name": '),
            ],
        )
        db.execute("INSERT INTO cursorDiskKV VALUES ('composerData:draft', '{\"isDraft\":true}')")
    found = {session.session_id: session for session in stored(EditorEdge())}
    assert {id_ for id_, session in found.items() if not session.retired} == {
        "named",
        "null",
        "damaged",
    }
    named = found["named"]
    assert (named.title, named.workspace, named.active_at) == ("Fix the API", "C:\\work\\api", 5)
    assert stored(EditorEdge(), since=time.time() + 60) == []


def test_the_earlier_layout_of_the_editors_list_is_read_too():
    listed = json.dumps({"allComposers": [{"composerId": "old", **NAMED}, None]})
    with editor_database(KEY_VALUES) as db:
        db.execute("INSERT INTO ItemTable VALUES ('composer.composerHeaders', ?)", [listed])
    assert [(s.session_id, s.title) for s in stored(EditorEdge())] == [("old", "Fix the API")]


def test_the_editors_large_table_is_never_scanned():
    with editor_database(KEY_VALUES + HEADERS) as db:
        db.execute("INSERT INTO composerHeaders VALUES ('a', 1, 1, 0, 0, '{}', 0)")
        data = json.dumps({"fullConversationHeadersOnly": [{"bubbleId": "b"}]})
        db.execute("INSERT INTO cursorDiskKV VALUES ('composerData:a', ?)", [data])
        db.row_factory, asked = sqlite3.Row, []
        db.set_trace_callback(asked.append)
        list(editor_db.headers(db))
        list(editor_db.steps(db, "a", editor_db.conversation(db, "a"), 10))
        db.set_trace_callback(None)
        large = (query for query in asked if "cursorDiskKV" in query)
        plans = [db.execute(f"EXPLAIN QUERY PLAN {q}").fetchone()["detail"] for q in large]
    assert {plan.split()[0] for plan in plans} == {"SEARCH"}


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        (KEY_VALUES, "no list of chats"),
        (KEY_VALUES + "CREATE TABLE composerHeaders (id);", "no such column"),
        (KEY_VALUES + HEADERS + "BEGIN EXCLUSIVE;", "locked"),
    ],
    ids=["no-list", "changed-schema", "locked"],
)
def test_an_unreadable_editor_database_is_reported_and_stops_no_other(sandbox, schema, cause):
    store_chat(sandbox.home / ".cursor", "fine")
    with editor_database(schema):
        found = sandbox.json("discover", "all", status=None)
    reports = {report["provider"]: report for report in found["providers"]}
    assert cause in reports["cursor"]["failure_reason"]
    assert (reports["cursor_cli"]["ok"], reports["cursor_cli"]["new_rows"]) == (True, 1)


def test_cli_chats_are_found_in_both_usual_folders_and_left_as_they_were(sandbox):
    store_chat(sandbox.home / ".cursor", "one")
    store_chat(sandbox.home / ".cursor", "helper", isSubagent=True)
    store_chat(sandbox.home / ".config" / "cursor", "two", cwd="/work/web")
    before = set(sandbox.home.rglob("*"))
    assert {(s.title, s.workspace) for s in stored(CliEdge()) if not s.retired} == {
        ("Title of one", "/work/api"),
        ("Title of two", "/work/web"),
    }
    assert set(sandbox.home.rglob("*")) == before
    assert stored(CliEdge(), since=time.time() + 60) == []


def test_a_damaged_cli_store_is_a_problem_for_that_chat_alone(sandbox):
    store_chat(sandbox.home / ".cursor", "fine")
    damaged = store_chat(sandbox.home / ".cursor", "damaged")
    damaged.write_text("not a database" * 100)
    found = stored(CliEdge())
    assert [p.where for p in found if isinstance(p, Problem)] == [str(damaged)]
    assert [s.session_id for s in found if not isinstance(s, Problem)] == ["fine"]


def test_the_empty_twin_left_by_a_resume_elsewhere_is_not_taken_for_the_chat(sandbox):
    store_chat(sandbox.home / ".cursor", "one", cwd="/elsewhere", created=2000)
    store_chat(sandbox.home / ".cursor", "one", cwd="/work/api", created=1000)
    assert [session.workspace for session in stored(CliEdge())] == ["/work/api"]


def test_a_store_that_cannot_show_its_holder_is_not_called_closed(sandbox):
    store_chat(sandbox.home / ".cursor", "one", journal="DELETE")
    presence = CliEdge().look(Target("cursor_cli", "one", CliEdge().home()))
    assert presence.condition is Condition.UNKNOWN


@pytest.mark.parametrize(
    "value", [b'{"name": "caf\xe9"}', b'{"createdAt": 1%s}' % (b"0" * 400)], ids=["bytes", "date"]
)
def test_one_damaged_chat_hides_no_other(value):
    with editor_database(KEY_VALUES + HEADERS) as db:
        insert = "INSERT INTO composerHeaders VALUES (?, NULL, NULL, 0, 0, CAST(? AS TEXT), 0)"
        db.executemany(insert, [("damaged", value), ("sound", json.dumps(NAMED))])
    assert {found[1] for found in stored(EditorEdge())} == {"damaged", "sound"}
