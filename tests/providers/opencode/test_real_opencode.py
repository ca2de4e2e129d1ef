"""What is particular to OpenCode, against the real program. The conformance suite has the rest."""

import time

import pytest

from axiowl.model import Condition, Waiting
from axiowl.providers.edge import NotNow, Seen
from axiowl.providers.opencode.edge import TICKET_ARGUMENT, OpenCodeEdge
from tests.providers.bridge.direct import shared_fixtures
from tests.rig import Call, Fail, Hang, Sandbox, Say, Session, Shell, Tool, unique
from tests.rig.harnesses.opencode import OpenCode

pytestmark = [pytest.mark.harness, pytest.mark.xdist_group("real-opencode")]

direct, sandbox, opened, session = shared_fixtures(OpenCode)


def test_a_turn_ends_with_its_last_words_or_fails_with_its_cause(direct, session):
    direct.model.on("first question", Shell("true"), Say("my answer"))
    written = direct.write(session, "first question")
    assert written.reports[0].seen is Seen.IN_TRANSCRIPT
    assert direct.wait_for(written, Seen.TURN_ENDED).last_words == "my answer"
    direct.model.on("second question", Fail())
    failure = direct.wait_for(direct.write(session, "second question"), Seen.TURN_FAILED)
    assert "APIError" in failure.detail


def test_a_denied_permission_is_blocked_and_then_a_failed_turn(direct, session):
    direct.model.on("needs approval", Shell("touch denied"))
    written = direct.write(session, "needs approval")
    assert direct.wait_until(session, Condition.BLOCKED).bypassed is False
    direct.deny(session)
    assert "permission" in direct.wait_for(written, Seen.TURN_FAILED).detail


def test_a_pending_undo_holds_mail_until_it_is_redone(direct, session):
    direct.harness.run_turn(session)
    direct.wait_until(session, Condition.IDLE)
    session.pane.press("C-x", "u")
    assert "undo" in direct.wait_until(session, lambda found: found.waiting).detail
    with pytest.raises(NotNow, match="undo"):
        direct.write(session)
    session.pane.press("C-x", "r")
    direct.wait_until(session, lambda found: not found.waiting)
    direct.harness.clear_draft(session)
    direct.wait_for(direct.write(session), Seen.TURN_ENDED)


def test_only_a_typed_prompt_counts_as_a_persons(direct, session):
    since = time.time()
    direct.wait_for(direct.write(session), Seen.TURN_ENDED)
    assert not direct.edge.prompted_since(direct.target(session), since)
    direct.harness.run_turn(session)
    assert direct.edge.prompted_since(direct.target(session), since)


def test_tools_and_shell_commands_speak_as_the_root_session_whatever_the_model_says(
    direct, session
):
    speak = (
        Tool("axiowl_whoami", **{TICKET_ARGUMENT: "forged"}),
        Shell("echo $AXIOWL_OPENCODE_SESSION"),
    )
    sub_agent = direct.model.on("a sub-agent's errand", *speak)
    errand = {"description": "errand", "prompt": "a sub-agent's errand", "subagent_type": "general"}
    own = direct.harness.run_turn(session, *speak, Call("task", errand))
    assert sub_agent.fired[0].session != session.id
    assert [session.id in result for result in own[:2] + sub_agent.results] == [True] * 4


def test_without_the_plugin_a_session_has_no_identity_and_is_never_resumed(
    direct, session, request
):
    direct.harness.run_turn(session, Tool("axiowl_whoami"))
    parts = "SELECT json_extract(data, ?) FROM part WHERE session_id = ? ORDER BY id DESC"
    used = direct.harness.query(parts, f"$.state.input.{TICKET_ARGUMENT}", session.id)
    ticket = next((ticket for (ticket,) in used if ticket), "none was stored")
    pure = direct.harness.open("--pure")
    request.addfinalizer(lambda: direct.harness.kill(pure))  # it holds up every resume
    forged = Tool("axiowl_send_message", to="operator", body="forged", **{TICKET_ARGUMENT: ticket})
    assert "identity" in direct.harness.run_turn(pure, forged)[0]
    assert direct.sandbox.json("list", "messages") == []
    with pytest.raises(NotNow, match=f"pid {pure.pane.pid}"):
        direct.write(pure)
    assert f"pid {pure.pane.pid}" in direct.sandbox.axiowl("doctor").stdout


def test_plan_model_and_variant_are_kept_open_or_closed(direct):
    session = Session("", direct.sandbox.workspace, args=OpenCode.customised_args)
    direct.harness.launch(session)
    session.pane.wait_for("m2")
    session.pane.press("C-t")
    session.pane.wait_for("high")
    direct.harness.begin(session)
    chosen = {"agent": "plan", "model": {"providerID": "fake", "id": "m2", "variant": "high"}}
    assert direct.harness.settings(session) == chosen
    for then in (direct.harness.close, lambda _: direct.wait_until(session, Condition.CLOSED)):
        written = direct.write(session)
        direct.wait_for(written, Seen.TURN_ENDED)
        assert direct.harness.settings(session) == chosen
        assert direct.model.wait_for(written.letter.message_id).body["reasoning_effort"] == "high"
        then(session)
    assert "run" in written.mark


def test_the_conversation_left_with_new_is_not_resumed_before_another_takes_its_place(direct):
    old = direct.harness.open()
    direct.harness.type_prompt(old, "/new")
    assert direct.wait_until(old, Condition.CLOSED).waiting is Waiting.SESSION_CLOSED
    with pytest.raises(NotNow):
        direct.write(old)
    new = direct.harness.begin(Session("", old.workspace, old.pane))
    assert direct.wait_until(new, Condition.IDLE).fresh_since
    assert direct.look(old).waiting is None
    direct.harness.kill(new)


def test_a_created_session_is_renamed_closed_or_open(direct):
    edge, harness, workspace = direct.edge, direct.harness, direct.sandbox.directory("a b&c")
    asked = len(direct.model.requests)
    created = edge.create(direct.home, "-reviewer é", workspace)
    assert (created.title, created.workspace) == ("-reviewer é", str(workspace))
    session = Session(created.session_id, workspace)
    edge.rename(direct.target(session), "closed name")
    assert len(direct.model.requests) == asked

    command = edge.open_command(direct.target(session), ["--auto"])
    session.pane = harness.tmux.open(*command, cwd=workspace)
    before = direct.wait_until(session, Condition.IDLE)
    assert (before.bypassed, before.fresh_since, before.pid) == (True, None, session.pane.pid)
    session.pane.wait_for("closed name")
    edge.rename(direct.target(session), "open name")
    session.pane.wait_for("open name")
    harness.kill(session)


def test_create_leaves_no_lock_that_would_hold_up_a_first_run():
    with Sandbox() as box, box.as_environment():
        box.provide(*OpenCode.programs)
        edge = OpenCodeEdge()
        edge.create(edge.home(), "first", box.workspace)
        assert not list(box.home.glob(".local/state/opencode/locks/*"))
        assert not list(box.home.glob(".config/opencode/*"))


def test_a_turn_that_the_user_runs_without_a_terminal_holds_mail(direct, session):
    prompt, hang = unique("prompt"), Hang()
    direct.model.on(prompt, hang)
    run = direct.sandbox.spawn("opencode", "run", "--session", session.id, prompt)
    hang.wait()
    direct.wait_until(session, lambda found: found.waiting is Waiting.SESSION_NOT_READY)
    hang.release()
    run.wait()
    assert direct.wait_until(session, Condition.IDLE).waiting is None
