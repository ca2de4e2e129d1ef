"""Stored and running sessions, read from files that a stand-in wrote."""

import json
import sys
import time
import uuid

import pytest

from axiowl.model import Condition, Waiting
from axiowl.providers.edge import CLOSED, Caller, NotNow, Problem
from tests.providers.claude.stand_in import StandIn, said

pytestmark = pytest.mark.posix


def stored(edge, since=0):
    return list(edge.stored(edge.home(), since))


def test_a_chosen_title_wins_over_a_generated_one_and_that_over_the_first_prompt(edge, claude):
    claude.append(claude.typed("Fix the\n  login"), claude.typed("And the logout"))
    assert stored(edge)[0].title == "Fix the login"
    claude.append({"type": "ai-title", "aiTitle": "Login repair"})
    assert stored(edge)[0].title == "Login repair"
    claude.append({"customTitle": "old"}, {"customTitle": "api"}, {"aiTitle": "Later"})
    assert stored(edge)[0].title == "api"


def test_the_workspace_is_where_it_began_and_the_branch_is_the_latest(edge, claude):
    claude.append(claude.typed("hi", gitBranch="main"), said("ok", cwd="/sub", gitBranch="fix"))
    (found,) = stored(edge)
    assert (found.workspace, found.branch) == (str(claude.workspace), "fix")


def test_sub_agents_are_not_sessions(edge, claude):
    claude.append(claude.typed("hi"))
    for name in ("agent-a1.jsonl", f"{claude.id}/subagents/{uuid.uuid4()}.jsonl"):
        (claude.transcript.parent / name).parent.mkdir(parents=True, exist_ok=True)
        (claude.transcript.parent / name).write_bytes(claude.transcript.read_bytes())
    assert [found.session_id for found in stored(edge)] == [claude.id]


def test_a_damaged_transcript_is_a_problem_for_itself_alone(edge, claude):
    claude.append(claude.typed("hi"))
    damaged = claude.transcript.with_stem(str(uuid.uuid4()))
    damaged.write_bytes(b"\xff\x00 not json\n")
    assert {found[0] for found in stored(edge)} == {"claude_code_cli", str(damaged)}


def test_a_rescan_leaves_out_what_has_not_changed(edge, claude):
    claude.append(claude.typed("hi"))
    assert stored(edge, since=time.time() + 60) == []


def test_a_home_without_claude_code_has_no_sessions_and_no_problems(edge):
    assert stored(edge) == list(edge.live(edge.home())) == []


@pytest.mark.parametrize(
    ("status", "condition"),
    [("idle", "idle"), ("busy", "busy"), ("waiting", "blocked"), ("new", "open"), ("", "inactive")],
)
def test_the_records_status_gives_the_condition(edge, claude, status, condition):
    claude.publish(status=status)
    assert edge.look(claude.target).condition == condition


def test_the_record_and_socket_of_a_dead_process_are_not_a_session(edge, sandbox):
    process = sandbox.spawn("sleep", "600")
    claude = StandIn(sandbox, process.pid)
    assert edge.look(claude.target).condition is Condition.IDLE
    process.kill()
    process.wait()
    assert edge.look(claude.target) is CLOSED
    assert list(edge.live(edge.home())) == []
    claude.close_inbox()


def test_a_reused_pid_is_never_taken_for_a_session_that_can_take_mail(edge, claude):
    claude.publish(procStart="1")
    claude.close_inbox()
    expected = Condition.CLOSED if sys.platform == "linux" else Condition.INACTIVE
    assert edge.look(claude.target).condition is expected


@pytest.mark.parametrize(
    "change", [{"messagingSocketPath": None}, {"messagingSocketPath": "gone"}, {"peerProtocol": 2}]
)
def test_a_live_process_without_a_usable_inbox_is_inactive_and_says_so(edge, claude, change):
    claude.publish(**change)
    presence = edge.look(claude.target)
    assert presence.condition is Condition.INACTIVE
    assert "inbox" in presence.detail


def test_a_session_open_twice_is_one_row_that_takes_no_mail(edge, claude, sandbox):
    twin = StandIn(sandbox, sandbox.spawn("sleep", "600").pid)
    twin.id = claude.id
    twin.publish()
    (found,) = edge.live(edge.home())
    assert found.presence.condition is Condition.INACTIVE
    assert str(twin.pid) in found.presence.detail
    twin.close_inbox()


def test_nothing_is_resumed_while_a_running_process_has_an_unreadable_record(edge, claude):
    claude.record_file.write_text(json.dumps({"conversation": claude.id}))
    assert [type(found) for found in edge.live(edge.home())] == [Problem]
    presence = edge.look(claude.target)
    assert presence.waiting is Waiting.SESSION_NOT_READY
    with pytest.raises(NotNow, match="may be open"):
        edge.route(claude.target, presence)


def test_a_conversation_is_fresh_only_if_it_began_when_its_process_took_it_up(edge, claude):
    began = time.time() - 100
    claude.append(claude.typed("hi", at=began))
    claude.publish(sessionSince=began * 1000)
    cleared = edge.look(claude.target)
    claude.publish(sessionSince=(began + 50) * 1000)
    resumed = edge.look(claude.target)
    assert (cleared.fresh_since, resumed.fresh_since) == (pytest.approx(began, abs=0.01), None)
    assert cleared.seat == resumed.seat is not None


def test_only_a_typed_prompt_counts_as_a_persons(edge, claude):
    now = time.time()
    claude.append(claude.typed("hi", at=now - 20))
    claude.append(claude.typed("human", at=now, origin={"kind": "peer", "name": "human"}))
    assert edge.prompted_since(claude.target, now - 30)
    assert not edge.prompted_since(claude.target, now - 10)


def test_an_inherited_variable_identifies_nobody(edge, sandbox):
    other = StandIn(sandbox, sandbox.spawn("sleep", "600").pid)
    env = {"CLAUDE_CODE_MESSAGING_SOCKET": str(other.address), "CLAUDE_CODE_SESSION_ID": other.id}
    assert edge.identify(Caller("claude-code", sandbox.env | env, {}, "axiowl_whoami", {})) is None
    other.close_inbox()
