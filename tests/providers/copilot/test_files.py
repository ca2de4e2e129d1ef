"""Copilot's files, written here in the shapes that the real program leaves."""

import contextlib
import json
import os
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from axiowl.errors import AxiOwlError, UsageError
from axiowl.model import Condition
from axiowl.providers.copilot import hook, transcript
from axiowl.providers.copilot.edge import CopilotEdge
from axiowl.providers.copilot.presence import Survey
from axiowl.providers.edge import Caller, Letter, Problem, Seen, Session, Target
from axiowl.system import locks
from tests.providers.bridge.fuzzing import json_values

EDGE = CopilotEdge()
TEXT = "[AxiOwl message 1]\nhello"


@pytest.fixture
def home(sandbox):
    return EDGE.home(sandbox.env)


def a_session(home, session_id, record="name: hello\n", *, spoken=True):
    folder = home.path / "session-state" / session_id
    folder.mkdir(parents=True)
    (folder / "workspace.yaml").write_text(record)
    if spoken:
        (folder / "events.jsonl").touch()
    return folder


def event(kind, **data):
    return {"type": kind, "data": data}


def append(path, *rows):
    with path.open("a") as file:
        file.writelines(f"{json.dumps(row)}\n" for row in rows)


def test_discovery_skips_what_is_no_target_and_a_damaged_record_stops_nothing(home):
    a_session(home, "prompted", "name: |-\n  first line\n  second\ncwd: /w\nbranch: 1.10\n")
    a_session(home, "created", "name: no\nuser_named: true\n", spoken=False)
    a_session(home, "empty", spoken=False)
    a_session(home, "editor", "client_name: vscode-agent-host\n")
    a_session(home, "damaged", "name: 'a secret prompt")
    (home.path / "session-state" / "stray-file").touch()
    found = list(EDGE.stored(home, 0))
    sessions = {s.session_id: (s.title, s.branch) for s in found if isinstance(s, Session)}
    assert sessions == {"prompted": ("first line", "1.10"), "created": ("no", None)}
    (problem,) = (p for p in found if isinstance(p, Problem))
    assert "damaged" in problem.where
    assert "secret" not in problem.cause
    assert list(EDGE.stored(home, time.time() + 3600)) == []


def test_a_session_is_closed_only_when_no_sign_says_otherwise(home):
    folder, target = a_session(home, "s"), Target("copilot_cli", "s", home)
    assert EDGE.look(target).condition is Condition.CLOSED
    (home.path / "open-sessions-state.json").write_text('{"s": {"working": false}}')
    assert EDGE.look(target).condition is Condition.UNKNOWN
    (folder / "inuse.1234.hold").touch()
    assert EDGE.look(target).condition is Condition.CLOSED
    with os.fdopen(locks.try_acquire(folder / "inuse.1234.hold")):
        presence = EDGE.look(target)
    assert (presence.condition, presence.pid) == (Condition.INACTIVE, 1234)
    assert "axiowl install" in presence.detail


def test_a_session_whose_extension_is_yet_to_start_is_not_said_to_wait_for_a_turn(home, sandbox):
    lock, target = a_session(home, "s") / "inuse.1234.hold", Target("copilot_cli", "s", home)
    sandbox.axiowl("install", "copilot", "--yes", check=True)
    with os.fdopen(locks.try_acquire(lock)):
        starting = EDGE.look(target)
        assert (starting.condition, starting.waiting) == (Condition.INACTIVE, None)
        (home.path / "settings.json").write_text("{}")
        assert EDGE.look(target).waiting == "next_turn"


def test_a_session_being_cleared_keeps_its_seat_and_one_left_behind_long_ago_does_not(home):
    (home.path / "logs").mkdir(parents=True)
    (home.path / "logs" / "process-1000-1234.log").touch()
    years = {"left": 2001, "clearing": 2002, "new": 2999}
    listed = {name: {"openedAt": f"{year}-01-01T00:00:00Z"} for name, year in years.items()}
    (home.path / "open-sessions-state.json").write_text(json.dumps(listed))
    with contextlib.ExitStack() as held:
        for name in years:
            held.callback(os.close, locks.try_acquire(a_session(home, name) / "inuse.1234.hold"))
        seats = {found.session_id: found.presence.seat for found in EDGE.live(home)}
    assert seats["left"] != seats["clearing"] == seats["new"]


def test_a_session_id_cannot_lead_out_of_copilots_folder(home):
    with pytest.raises(AxiOwlError, match="not the id"):
        EDGE.look(Target("copilot_cli", "../elsewhere", home))


def test_identity_is_the_servers_environment_and_not_an_argument(home):
    a_session(home, "editor", "client_name: vscode\n")

    def identify(**env):
        claim = {"COPILOT_AGENT_SESSION_ID": "claimed"}
        return EDGE.identify(Caller("copilot-cli", {**home.env, **env}, claim, "tool", claim))

    assert identify(COPILOT_AGENT_SESSION_ID="own") == "own"
    assert identify(COPILOT_AGENT_SESSION_ID="editor") is None
    assert identify() is None


@pytest.mark.parametrize(
    "args", [["--resume=other"], ["-r"], ["--continue"], ["--session-id", "x"]]
)
def test_launch_refuses_to_open_another_conversation(home, args):
    with pytest.raises(UsageError):
        EDGE.open_command(Target("copilot_cli", "s", home), args)


def test_only_the_sessions_own_prompt_is_proof_and_only_a_final_answer_ends_its_turn(tmp_path):
    path, mark = tmp_path / "events.jsonl", {"offset": 0}

    def after(*rows):
        append(path, *rows)
        return [(r.seen, r.last_words) for r in transcript.follow(path, TEXT, mark)]

    final = (
        event("assistant.message", content="done", toolRequests=[]),
        event("assistant.turn_end"),
    )
    assert not after(
        event("assistant.message", content=TEXT),
        event("user.message", content=f"what does {TEXT} mean?"),
        event("user.message", content=TEXT) | {"agentId": "sub"},
        *final,
    )
    assert after(
        event("user.message", content=TEXT),
        event("assistant.message", content="looking", toolRequests=[{}]),
        event("assistant.turn_end"),
        event("user.message", content="also this", delivery="steering"),
        *(row | {"agentId": "sub"} for row in final),
    ) == [(Seen.IN_TRANSCRIPT, "")]
    assert after(*final, event("abort"))[-1] == (Seen.TURN_ENDED, "done")


@pytest.mark.parametrize(("delivery", "is_queued"), [("queued", True), ("idle", False)])
def test_an_unread_letter_holds_the_hook_back_only_until_the_queue_has_been_empty(
    home, delivery, is_queued
):
    append(a_session(home, "s") / "events.jsonl", event("user.message", delivery=delivery))
    letter = Letter("1", TEXT, None, "operator")
    assert EDGE.could_overtake(Target("copilot_cli", "s", home), letter, {}) is is_queued


KINDS = ("user.message", "assistant.message", "assistant.turn_end", "abort", "session.error")
KEYS = ("content", "toolRequests", "delivery", "errorType", "source", "mode")
rows = st.fixed_dictionaries(
    {
        "type": st.sampled_from((*KINDS, "session.permissions_changed")) | json_values,
        "data": st.dictionaries(st.sampled_from(KEYS), json_values) | json_values,
        "timestamp": json_values,
    }
)
lines = st.lists(
    st.binary(max_size=20) | rows.map(lambda row: json.dumps(row).encode()), max_size=5
)


@given(lines, lines, st.booleans())
def test_damage_neither_hides_a_letter_nor_invents_one(tmp_path, before, later, is_there):
    path, mark = tmp_path / "events.jsonl", {}
    letter = [json.dumps(event("user.message", content=TEXT)).encode()] * is_there
    path.write_bytes(b"\n".join([*before, *letter, *later, b""]))
    assert bool(transcript.follow(path, TEXT, mark)) == is_there
    assert json.loads(json.dumps(mark)) == mark
    assert transcript.prompted_since(path, 0) in (True, False)
    assert transcript.allows_everything(path) in (True, False, None)


def test_the_hook_approves_nothing_but_axiowls_messaging_tools():
    def approves(tool):
        return hook.answer("permissionRequest", {"toolName": tool}, None) is not None

    assert approves("axiowl/axiowl_send_message")
    assert not any(map(approves, ("bash", "axiowl/axiowl_create_agent", "other/axiowl_ack", None)))


def test_the_hook_takes_no_mail_for_a_turn_that_did_not_end_well():
    def answer(reason):
        return hook.answer("agentStop", {"sessionId": "s", "stopReason": reason}, lambda *_: TEXT)

    assert answer("end_turn") == {"decision": "block", "reason": TEXT}
    assert answer("abort") is None


def test_extensions_are_switched_on_only_with_consent(sandbox):
    settings_file = sandbox.home / ".copilot" / "settings.json"
    sandbox.axiowl("install", "copilot")
    assert not settings_file.exists()
    sandbox.axiowl("install", "copilot", "--yes", check=True)
    assert json.loads(settings_file.read_text()) == {"enabledFeatureFlags": {"EXTENSIONS": True}}


def test_a_damaged_list_of_open_sessions_shows_none_to_be_closed(sandbox):
    home = sandbox.directory("home/.copilot")
    assert Survey(home).presence("one").condition is Condition.CLOSED
    (home / "open-sessions-state.json").write_text('{"one": {"work')
    assert Survey(home).presence("one").condition is Condition.UNKNOWN
