"""Reading Antigravity's files. They are built here from public descriptions of their layout."""

import json
import os
import sqlite3
import time
from contextlib import closing

import pytest

from axiowl.model import Condition
from axiowl.providers.antigravity.app import AppEdge
from axiowl.providers.antigravity.cli import CliEdge
from axiowl.providers.edge import Caller, Problem, Target

COLUMNS = "conversation_id, title, workspace_uris, parent_conversation_id"


def put(data, name, text=""):
    (data / name).parent.mkdir(parents=True, exist_ok=True)
    (data / name).write_text(text)


def summarise(data, columns, *rows):
    data.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(data / "conversation_summaries.db", isolation_level=None)) as db:
        db.execute(f"CREATE TABLE conversation_summaries ({columns})")
        for row in rows:
            db.execute(
                f"INSERT INTO conversation_summaries VALUES ({','.join('?' * len(row))})", row
            )


def stored(edge, since=0.0):
    return {found.session_id: found for found in edge.stored(edge.home(), since)}


@pytest.fixture
def data(sandbox):
    return sandbox.home / ".gemini" / "antigravity-cli"


def test_files_decide_what_exists_and_summaries_describe_it(data):
    uris = json.dumps(["vscode-remote://box/srv", "file:///work/my%20shop"])
    rows = [("root", "Shop", uris, ""), ("helper", "", "[]", "root"), ("deleted", "Gone", "", "")]
    summarise(data, COLUMNS, *rows, ("windows", None, '["file:///c%3A/work/api"]', ""))
    for name in ("root.db", "helper.db", "windows.db", "old.pb", "root.pb"):
        put(data, f"conversations/{name}")
    found = stored(CliEdge())
    assert set(found) == {"root", "helper", "windows", "old"}
    assert (found["root"].title, found["root"].workspace) == ("Shop", "/work/my shop")
    assert found["windows"].workspace == "C:\\work\\api"
    assert [id_ for id_ in found if found[id_].retired] == ["helper"]
    assert [id_ for id_ in found if found[id_].no_route] == ["old"]
    assert stored(CliEdge(), since=time.time() + 60) == {}


def test_without_summaries_side_files_give_the_title_workspace_and_archiving(data):
    put(data, "conversations/one.db")
    put(data, "conversations/two.db")
    put(data, "annotations/one.pbtxt", r'title:"caf\303\251 \"日本\" archived:true"')
    put(data, "annotations/two.pbtxt", "archived:true")
    put(
        data,
        "history.jsonl",
        '{"workspace": "/work/api", "conversationId": "one"}\n{"conversationId',
    )
    one, two = (stored(CliEdge())[id_] for id_ in ("one", "two"))
    assert (one.title, one.workspace) == ('café "日本" archived:true', "/work/api")
    assert (one.retired, two.retired) == (False, True)


def test_summaries_with_fewer_columns_are_still_read(data):
    put(data, "conversations/one.db")
    summarise(data, "conversation_id, title", ("one", "Shop"))
    assert stored(CliEdge())["one"].title == "Shop"


def test_a_changed_schema_is_reported_and_the_ide_is_still_read(sandbox):
    app, ide = (sandbox.home / ".gemini" / name for name in ("antigravity", "antigravity-ide"))
    put(app, "conversations/one.db")
    put(ide, "conversations/two.db")
    summarise(app, "id, name")
    problem, session = AppEdge().stored(AppEdge().home(), 0)
    assert isinstance(problem, Problem)
    assert session.session_id == "two"


def test_a_call_belongs_to_the_product_that_its_path_names_and_to_the_root(data):
    summarise(data, COLUMNS, ("helper", "", "", "middle"), ("middle", "", "", "root"))
    meta = {
        "antigravity.google/conversation_id": "helper",
        "antigravity.google/artifacts_dir": str(data / "brain" / "helper"),
    }
    call = Caller("antigravity-client", os.environ, meta, "axiowl_whoami", {})
    assert CliEdge().identify(call) == "root"
    assert AppEdge().identify(call) is None
    assert CliEdge().identify(call._replace(meta={}, arguments=meta)) is None


def test_a_conversation_is_closed_only_if_something_would_show_it_open(data):
    put(data, "conversations/one.db")
    target = Target("antigravity_cli", "one", CliEdge().home())
    assert CliEdge().look(target).condition is Condition.UNKNOWN
    put(data, "presence/one.lock")
    assert CliEdge().look(target).condition is Condition.CLOSED
