"""What is particular to Copilot CLI, against the real program. Conformance has the rest."""

import time

import pytest

from axiowl.model import Condition
from axiowl.providers.edge import Seen
from tests.providers.bridge.direct import shared_fixtures
from tests.rig import Call, Fail, Hang, Say, Session, Shell, Tool
from tests.rig.harnesses.copilot import Copilot

pytestmark = [pytest.mark.harness, pytest.mark.xdist_group("real-copilot")]

direct, sandbox, opened, session = shared_fixtures(Copilot)


def title_of(direct, session):
    return {s.session_id: s.title for s in direct.edge.stored(direct.home, 0)}[session.id]


def test_a_turn_ends_with_its_last_words_or_fails_with_its_cause(direct, session):
    direct.model.on("first question", Shell("ls"), Say("my answer"))
    written = direct.write(session, "first question")
    assert written.reports[0].seen is Seen.ACCEPTED
    assert direct.wait_for(written, Seen.TURN_ENDED).last_words == "my answer"
    session.pane.wait_for("first question")
    direct.model.on("second question", Fail())
    assert (
        "failed"
        in direct.wait_for(direct.write(session, "second question"), Seen.TURN_FAILED).detail
    )


def test_the_longest_text_allowed_is_read_without_compaction(direct):
    session = direct.harness.open()
    text = ("an ordinary line of text\n" * 6000)[: direct.edge.max_text_bytes - 100]
    direct.wait_for(direct.write(session, text), Seen.TURN_ENDED)
    assert direct.model.count(text, session.id) == 1
    assert not [row for row in direct.harness.events(session) if "compaction" in row["type"]]
    direct.harness.close(session)


def test_queued_text_that_escape_discards_is_reported(direct, session):
    direct.model.on("needs approval", Shell("touch denied"))
    first = direct.write(session, "needs approval")
    assert direct.wait_until(session, Condition.BLOCKED).bypassed is False
    queued = direct.write(session)
    direct.deny(session)
    assert "discarded" in direct.wait_for(queued, Seen.REFUSED).detail
    assert "aborted" in direct.wait_for(first, Seen.TURN_FAILED).detail
    direct.harness.run_turn(session)
    assert direct.model.count(queued.letter.message_id) == 0


def test_a_question_to_the_user_is_blocked_too(direct, session):
    form = {"properties": {"colour": {"type": "string"}}}
    direct.model.on("ask me", Call("ask_user", {"message": "Which?", "requestedSchema": form}))
    direct.write(session, "ask me")
    direct.wait_until(session, Condition.BLOCKED)
    direct.deny(session)


def test_queued_text_can_be_withdrawn_until_it_is_read(direct, session):
    with direct.harness.busy(session):
        unwanted, wanted = direct.write(session), direct.write(session)
        assert direct.edge.withdraw(unwanted.target, unwanted.letter, unwanted.mark)
    direct.wait_for(wanted, Seen.TURN_ENDED)
    assert Seen.REFUSED not in [report.seen for report in wanted.reports]
    assert not direct.edge.withdraw(wanted.target, wanted.letter, wanted.mark)
    assert direct.model.count(unwanted.letter.message_id) == 0


def test_a_kill_fails_the_running_turn_and_what_was_queued_behind_it(direct):
    session, hang = direct.harness.open(), Hang()
    direct.model.on("slow question", hang)
    running = direct.write(session, "slow question")
    hang.wait()
    direct.wait_for(running, Seen.IN_TRANSCRIPT)
    queued = direct.write(session)
    direct.harness.kill(session)
    direct.wait_until(session, Condition.CLOSED)
    direct.wait_for(running, Seen.TURN_FAILED)
    direct.wait_for(queued, Seen.REFUSED)
    direct.wait_for(direct.write(session), Seen.TURN_ENDED)
    assert direct.model.count(queued.letter.message_id) == 0


def test_only_a_typed_prompt_counts_as_a_persons(direct, session):
    since = time.time()
    direct.wait_for(direct.write(session), Seen.TURN_ENDED)
    assert not direct.edge.prompted_since(direct.target(session), since)
    direct.harness.run_turn(session)
    assert direct.edge.prompted_since(direct.target(session), since)


def test_messaging_tools_need_no_approval_and_sub_agents_speak_as_their_root(direct, session):
    sub_agent = direct.model.on("a sub-agent's errand", Tool("axiowl_whoami"), Say("aside"))
    errand = {"name": "errand", "description": "errand", "prompt": "a sub-agent's errand"}
    task = Call("task", errand | {"agent_type": "general-purpose", "mode": "sync"})
    send = Tool("axiowl_send_message", to="operator", body="from Copilot")
    own = direct.model.on("delegate", Tool("axiowl_whoami"), send, task)
    assert direct.wait_for(direct.write(session, "delegate"), Seen.TURN_ENDED).last_words == "ok"
    assert session.id in own.result()
    assert session.id in sub_agent.result()
    assert [row["body"] for row in direct.sandbox.json("list", "messages")] == ["from Copilot"]


def test_a_tool_that_changes_things_still_asks(direct, session):
    direct.model.on("rename yourself", Tool("axiowl_rename_agent", name="unapproved"))
    written = direct.write(session, "rename yourself")
    direct.wait_until(session, Condition.BLOCKED)
    direct.deny(session)
    direct.wait_for(written, Seen.TURN_FAILED)


def test_a_created_session_is_renamed_before_its_first_prompt_and_when_open(direct):
    edge, harness, workspace = direct.edge, direct.harness, direct.sandbox.directory("a b&c")
    asked = len(direct.model.requests)
    created = edge.create(direct.home, "-reviewer: é", workspace)
    assert (created.title, created.workspace) == ("-reviewer: é", str(workspace))
    session = Session(created.session_id, workspace)
    edge.rename(direct.target(session), "no")
    assert len(direct.model.requests) == asked
    direct.wait_for(direct.write(session), Seen.TURN_ENDED)
    direct.wait_until(session, Condition.CLOSED)
    assert title_of(direct, session) == "no"

    command = edge.open_command(direct.target(session), ["--allow-all"])
    session.pane = harness.tmux.open(*command, cwd=workspace)
    before = direct.wait_until(session, lambda found: found.handle and found.bypassed)
    assert (before.fresh_since, before.pid) == (None, session.pane.pid)
    edge.rename(direct.target(session), "open name")
    assert title_of(direct, session) == "open name"
    harness.kill(session)


def test_renaming_a_closed_session_keeps_its_model_and_mode(direct):
    session = direct.harness.open_customised()
    before = direct.harness.settings(session)
    direct.harness.close(session)
    direct.edge.rename(direct.target(session), "closed name")
    direct.wait_for(direct.write(session), Seen.TURN_ENDED)
    assert direct.harness.settings(session) == before
