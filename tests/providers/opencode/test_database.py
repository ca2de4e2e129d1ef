"""OpenCode's database, written here with the columns and shapes that the real program uses."""

import contextlib
import itertools
import json
import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from axiowl.errors import AxiOwlError, UsageError
from axiowl.providers.edge import CLOSED, Caller, NotNow, Problem, Seen, Target
from axiowl.providers.opencode import database, transcript
from axiowl.providers.opencode.edge import TICKET_ARGUMENT, OpenCodeEdge
from tests.providers.bridge.direct import a_letter
from tests.providers.bridge.fuzzing import json_values

EDGE = OpenCodeEdge()
SCHEMA = """
CREATE TABLE session (id, title DEFAULT 'T', directory DEFAULT '/w', time_updated DEFAULT 1000,
                      time_archived, parent_id, revert);
CREATE TABLE message (id, session_id, time_created, data);
CREATE TABLE part (id, message_id, data);
"""
DONE = {"role": "assistant", "time": {"completed": 1}}


class Store:
    def __init__(self, path):
        self.db = sqlite3.connect(path, isolation_level=None)
        self.db.executescript(SCHEMA)
        self._clock = itertools.count(1)

    def session(self, session_id, **columns):
        names, marks = "".join(f", {name}" for name in columns), ", ?" * len(columns)
        sql = f"INSERT INTO session (id{names}) VALUES (?{marks})"
        self.db.execute(sql, (session_id, *columns.values()))

    def message(self, data, *parts, session="s"):
        at = next(self._clock)
        self.db.execute(
            "INSERT INTO message VALUES (?, ?, ?, ?)", (f"m{at}", session, at, json.dumps(data))
        )
        for part in parts:
            self.db.execute("INSERT INTO part VALUES (?, ?, ?)", (at, f"m{at}", json.dumps(part)))
        return f"m{at}"


def text(words):
    return {"type": "text", "text": words}


@pytest.fixture
def home(sandbox):
    found = EDGE.home(sandbox.env)
    found.path.mkdir(parents=True)
    return found


@pytest.fixture
def store(home):
    made = Store(database.path_in(home))
    yield made
    made.db.close()


def test_discovery_retires_sub_agents_and_archives_and_a_rescan_reads_only_changes(home, store):
    store.session("titled")
    store.session("untitled", title="New session - 2027-01-02T13:36:07.783Z")
    store.session("child", parent_id="titled")
    store.session("archived", time_archived=9000)
    found = {s.session_id: (s.title, s.retired) for s in EDGE.stored(home, 0)}
    assert found == {
        "titled": ("T", False),
        "untitled": (None, False),
        "child": ("T", True),
        "archived": ("T", True),
    }
    assert [s.session_id for s in EDGE.stored(home, 5)] == ["archived"]


def test_a_damaged_database_is_a_problem_and_proves_nothing(home):
    database.path_in(home).write_bytes(b"not a database" * 100)
    target = Target("opencode_cli", "s", home)
    assert [type(found) for found in EDGE.stored(home, 0)] == [Problem]
    assert not EDGE.observe(target, a_letter(), {"since": 0})
    with pytest.raises(NotNow, match="cannot be read"), EDGE.route(target, CLOSED):
        pytest.fail("there must be no route")


@pytest.mark.parametrize(
    ("session_id", "error", "words"),
    [
        ("deleted", AxiOwlError, "deleted"),
        ("undoing", NotNow, "undo"),
        ("s", AxiOwlError, "would reset"),
    ],
)
def test_a_closed_session_is_not_resumed_where_that_would_harm_it(
    home, store, session_id, error, words
):
    store.session("undoing", revert="{}")
    store.session("s")
    store.message({"role": "user", "persona": "a format that has changed"})
    target = Target("opencode_cli", session_id, home)
    with pytest.raises(error, match=words), EDGE.route(target, CLOSED):
        pytest.fail("there must be no route")


def test_a_queued_letter_is_answered_by_the_turn_of_a_later_prompt_not_an_earlier(store):
    letter, mark = a_letter(), {"since": 0}
    store.message({"role": "user"}, text(letter.text), session="another")
    earlier = store.message({"role": "user"}, text("earlier"))
    store.message(DONE | {"parentID": earlier, "finish": "tool-calls"}, text(letter.text))
    assert not transcript.find(store.db, "s", letter, mark)
    store.message({"role": "user"}, text(letter.text))
    assert transcript.find(store.db, "s", letter, mark)
    store.message(DONE | {"parentID": earlier, "finish": "stop"}, text("not for us"))
    later = store.message({"role": "user"}, text("later"))
    store.message(DONE | {"parentID": later, "finish": "stop", "summary": True}, text("summary"))
    store.message(DONE | {"parentID": later, "finish": "tool-calls"}, text("both done"))
    assert transcript.ending(store.db, "s", mark) is None
    store.message(DONE | {"parentID": later, "finish": "stop"})
    ending = transcript.ending(store.db, "s", mark)
    assert (ending.seen, ending.last_words) == (Seen.TURN_ENDED, "both done")


plausible = (
    st.sampled_from(["user", "assistant", "text", "stop", "m1", {"completed": 1}]) | json_values
)
KEYS = ("role", "parentID", "time", "finish", "error", "model", "agent", "type", "text", "metadata")
rows = st.dictionaries(st.sampled_from(KEYS), plausible) | json_values


@given(st.lists(st.tuples(rows, rows), max_size=4), st.booleans())
def test_odd_rows_neither_hide_a_letter_nor_invent_one(odd, is_there):
    store, letter, mark = Store(":memory:"), a_letter(), {"since": 0}
    with contextlib.closing(store.db) as db:
        if is_there:
            store.message({"role": "user"}, text(letter.text))
        for message, part in odd:
            store.message(message, part)
        assert transcript.find(db, "s", letter, mark) == is_there
        if is_there:
            report = transcript.ending(db, "s", mark) or transcript.stopped(db, "s", mark)
            assert isinstance(report.last_words, str)
        assert all(isinstance(prompt, str) for prompt in transcript.prompts_since(db, "s", 0))
        assert database.settings_of(db, "s") in (None, {})


@pytest.mark.parametrize("ticket", ["ses_claimed", {"session": "ses_claimed"}, None])
def test_an_argument_is_no_identity(ticket):
    caller = Caller("opencode", {"OPENCODE_PID": "1"}, {}, "tool", {TICKET_ARGUMENT: ticket})
    assert EDGE.identify(caller) is None


@pytest.mark.parametrize("args", [["-s", "other"], ["--session=other"], ["-c"], ["--fork"]])
def test_launch_refuses_to_open_another_conversation(home, args):
    with pytest.raises(UsageError):
        EDGE.open_command(Target("opencode_cli", "s", home), args)


def test_install_uses_the_users_jsonc_and_leaves_a_blanket_permission_alone(sandbox):
    config = sandbox.directory("home/.config/opencode") / "opencode.jsonc"
    config.write_text('{\n  // careful\n  "permission": "ask"\n}\n')
    sandbox.axiowl("install", "opencode", "--yes", check=True)
    assert all(
        words in config.read_text() for words in ('"permission": "ask"', "// careful", '"mcp"')
    )
    assert not config.with_suffix(".json").exists()
