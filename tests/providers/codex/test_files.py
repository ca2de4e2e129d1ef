"""Reading Codex's files when they are damaged, unfamiliar or absent. No Codex runs here."""

import json
import sqlite3
import tomllib
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from axiowl.errors import UsageError
from axiowl.model import Condition
from axiowl.providers.codex import mentions, proof, rollout, threads
from axiowl.providers.codex.integration import CodexIntegration
from axiowl.providers.edge import Caller, Letter, Problem, Seen
from axiowl.providers.integration import PRE_APPROVED_TOOLS, Severity, Site
from tests.providers.codex.direct import EDGE, look, target

THREAD = "01a2d699-8e78-7013-aabc-dbcd25ba5fe9"
LETTER = Letter("5f0c1b9e-6d0a-4c58-9a53-0b1c2d3e4f50", "run the tests", None, "operator")


@pytest.fixture
def folder(sandbox):
    return sandbox.directory("home/.codex")


def event(kind, turn="t1", **fields):
    payload = {"type": kind, "turn_id": turn, **fields}
    return {"timestamp": "2027-01-02T13:31:58.377Z", "type": "event_msg", "payload": payload}


def user_message(client_id=LETTER.message_id, text=LETTER.text, kind="UserMessage"):
    item = {"type": kind, "client_id": client_id, "content": [{"type": "text", "text": text}]}
    return event("item_completed", item=item)


def observe(folder, *rows, **mark):
    path = folder / "rollout.jsonl"
    lines = (row if isinstance(row, bytes) else json.dumps(row).encode() for row in rows)
    path.write_bytes(b"".join(line + b"\n" for line in lines))
    mark = {"rollout": str(path), "start": 0, "offset": 0} | mark
    return [report.seen for report in EDGE.observe(target(THREAD), LETTER, mark)]


def test_a_home_with_nothing_in_it_has_no_sessions(folder):
    assert [*EDGE.stored(EDGE.home(), 0), *EDGE.live(EDGE.home())] == []
    assert look(THREAD).condition is Condition.CLOSED


def test_a_lock_file_that_nobody_holds_is_a_closed_thread(folder):
    (folder / "thread-writer-locks").mkdir()
    (folder / "thread-writer-locks" / f"{THREAD}.lock").touch()
    assert list(EDGE.live(EDGE.home())) == []


def test_a_damaged_database_is_named_and_holds_mail(folder):
    (folder / "state_5.sqlite").write_bytes(b"not a database" * 100)
    (problem,) = EDGE.stored(EDGE.home(), 0)
    assert isinstance(problem, Problem)
    assert problem.where.endswith("state_5.sqlite")
    assert look(THREAD).condition is Condition.INACTIVE


def test_the_newest_database_is_read_wherever_the_settings_put_it(folder, sandbox):
    moved = sandbox.directory("elsewhere")
    (folder / "config.toml").write_text(f"sqlite_home = {json.dumps(str(moved))}")
    for version in (9, 10):
        with closing(sqlite3.connect(moved / f"state_{version}.sqlite")) as db:
            db.execute("CREATE TABLE threads (id)")
    (problem,) = EDGE.stored(EDGE.home(), 0)
    assert problem.where == str(moved / "state_10.sqlite")
    assert "no such column" in problem.cause


def test_other_numbered_files_are_not_taken_for_a_database(folder):
    for name in ("2026", "7.sqlite", "state_8", "state_9.sqlite-wal"):
        (folder / name).touch()
    assert list(EDGE.stored(EDGE.home(), 0)) == []
    assert look(THREAD).condition is Condition.CLOSED


def test_a_new_thread_counts_as_bypassed_when_that_is_the_users_default(folder):
    assert threads.bypassed_by_default(EDGE.home()) is None
    (folder / "config.toml").write_text('sandbox_mode = "danger-full-access"')
    assert threads.bypassed_by_default(EDGE.home()) is True


def test_proof_survives_damaged_lines(folder):
    damaged = b'{"UserMessage" \xff', b'["task_complete"]'
    seen = observe(folder, *damaged, user_message(), *damaged, event("task_complete"))
    assert seen == [Seen.IN_TRANSCRIPT, Seen.TURN_ENDED]


@pytest.mark.parametrize(
    "row",
    [
        pytest.param(user_message(client_id="somebody else's"), id="same text"),
        pytest.param(user_message(kind="AgentMessage"), id="said by the model"),
        pytest.param(user_message() | {"type": "response_item"}, id="another kind of row"),
    ],
)
def test_only_our_id_and_text_as_input_is_proof(folder, row):
    assert observe(folder, row, event("task_complete")) == []


def test_text_that_was_edited_in_the_queue_is_not_proof(folder):
    assert observe(folder, user_message(text="other"), event("task_complete")) == [Seen.DEGRADED]


def test_the_end_of_another_turn_is_not_ours(folder):
    seen = observe(folder, user_message(), event("task_complete", turn="t0"))
    assert seen == [Seen.IN_TRANSCRIPT, Seen.TURN_FAILED]


def test_mail_is_called_lost_only_if_codex_had_it_and_no_row_cites_it(folder, monkeypatch):
    monkeypatch.setattr(proof, "IN_TRANSIT_SECONDS", 0)
    with closing(sqlite3.connect(folder / "queue_1.sqlite")) as db:
        db.execute("CREATE TABLE queued_items (id, thread_id, payload_json)")
    assert observe(folder, event("task_complete"), queued=True) == [Seen.REFUSED]
    assert observe(folder, event("task_complete")) == []
    assert observe(folder, {"type": "new_format", "id": LETTER.message_id}, queued=True) == []


def test_mail_is_not_called_lost_when_the_queue_is_nowhere_to_be_seen(folder, monkeypatch):
    monkeypatch.setattr(proof, "IN_TRANSIT_SECONDS", 0)
    assert observe(folder, event("task_complete"), queued=True) == []


_WORDS = st.sampled_from(
    "event_msg item_completed UserMessage task_started task_complete turn_aborted t1".split()  # noqa: SIM905
)
_KEYS = st.sampled_from(
    ["type", "item", "content", "text", "client_id", "error", "reason", "turn_attribution"]
)
_VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=3) | _WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_KEYS, inner, max_size=3),
    max_leaves=6,
)
_ROWS = st.builds(
    lambda row, stamp, fields: row | {"timestamp": stamp, "payload": row["payload"] | fields},
    _WORDS.map(event) | st.just(user_message(client_id="another")),
    _VALUES,
    st.dictionaries(_KEYS, _VALUES, max_size=3),
)


@given(st.lists(_ROWS | st.binary(max_size=20), max_size=5))
def test_no_rollout_without_the_message_breaks_the_reader_or_proves_anything(folder, rows):
    assert observe(folder, *rows) == []
    path = str(folder / "rollout.jsonl")
    assert rollout.is_paused(path) in (True, False)
    assert rollout.prompted_since(path, 0) in (True, False)


@given(st.lists(st.sampled_from(["$", "deploy", "HOME", " ", "[", "](", "@", "\n"])).map("".join))
def test_escaping_adds_only_joiners_and_leaves_no_skill_named(text):
    written = mentions.escaped(text, lambda: {"deploy"})
    assert written.replace("\u2060", "") == text
    assert "$deploy " not in f"{written} "


def test_every_name_is_escaped_when_the_skills_cannot_be_listed():
    assert mentions.escaped("$a costs $ 5", lambda: None) == "$\u2060a costs $ 5"


def test_a_call_with_no_thread_in_its_metadata_has_no_identity():
    claims = {"threadId": THREAD}
    caller = Caller("codex-mcp-client", {"CODEX_THREAD_ID": THREAD}, {}, "axiowl_whoami", claims)
    assert EDGE.identify(caller) is None


@pytest.mark.parametrize(
    "args", [["resume", "other"], ["--last"], ["fork"], [THREAD.replace("8e78", "0000")]]
)
def test_arguments_that_open_another_conversation_are_refused(args):
    with pytest.raises(UsageError, match="another conversation"):
        EDGE.open_command(target(THREAD), args)


def site(sandbox, **env):
    return Site(sandbox.env | env, sandbox.state, ["/bin/axiowl", "mcp"], "")


def test_the_entry_carries_both_homes_and_approves_only_the_messaging_tools(sandbox):
    moved = sandbox.directory("moved")
    (change,) = CodexIntegration().changes(site(sandbox, CODEX_HOME=str(moved)))
    assert change.file == moved / "config.toml"
    assert change.value["env"] == {"AXIOWL_HOME": str(sandbox.state), "CODEX_HOME": str(moved)}
    assert tuple(change.value["tools"]) == PRE_APPROVED_TOOLS
    assert "default_tools_approval_mode" not in change.value


def test_the_users_own_choices_in_the_entry_stay_and_a_disabled_one_is_reported(folder, sandbox):
    text = """
        [mcp_servers.axiowl]
        command = "stale"
        enabled = false
        tools.axiowl_send_message.approval_mode = "prompt"
    """
    Path(folder, "config.toml").write_text(text)
    (change,) = CodexIntegration().changes(site(sandbox))
    chosen = tomllib.loads(text)["mcp_servers"]["axiowl"]["tools"]
    assert chosen.items() <= change.value["tools"].items()
    assert (change.value["command"], change.value["enabled"]) == ("/bin/axiowl", False)
    assert CodexIntegration().findings(site(sandbox))[0].severity is Severity.PROBLEM
