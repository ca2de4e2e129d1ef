"""The Desktop Bridge and resumed turns when things go wrong, on Cursor's stand-ins."""

from pathlib import Path

import pytest

from axiowl.errors import AxiOwlError
from axiowl.model import Condition, Waiting
from axiowl.providers.cursor import bridge_files
from axiowl.providers.cursor.cli import CliEdge
from axiowl.providers.cursor.editor import EditorEdge
from axiowl.providers.edge import CLOSED, Letter, NotNow, Seen, Target
from tests.rig.harnesses.cursor import CursorCli, CursorWithBridge
from tests.rig.mail import Mail

pytestmark = pytest.mark.posix

LETTER = Letter("id-1", "[AxiOwl message id-1] hello", None, "operator")


def target_of(edge, harness, session):
    return Target(harness.provider, session.id, edge.home(), workspace=str(session.workspace))


@pytest.fixture
def bridged(sandbox, model):
    harness, edge = CursorWithBridge(sandbox, model).start(install=False), EditorEdge()
    return harness, edge, target_of(edge, harness, harness.open())


def test_only_an_acceptance_that_names_the_chat_counts_and_it_is_not_entry(bridged):
    harness, edge, target = bridged
    for answer, expected in [
        ({"status": "queued", "threadId": target.session_id}, Seen.ACCEPTED),
        ({"outcome": "submitted"}, Seen.UNVERIFIED),
        ({"status": "submitted", "threadId": "another"}, Seen.MISDELIVERED),
        ({"status": "not-sendable", "reason": "read-only"}, Seen.REFUSED),
        ({"status": "unknown-thread"}, Seen.REFUSED),
        ({"status": "timeout"}, Seen.CUT_OFF),
        ({"status": "steered", "threadId": target.session_id}, Seen.CUT_OFF),
        ({"ok": True}, Seen.CUT_OFF),
    ]:
        harness.set(bridge_answer=answer)
        with edge.route(target, edge.look(target)) as route:
            assert [report.seen for report in route.write(LETTER)] == [expected], answer
        assert edge.observe(target, LETTER, route.mark) == []


def test_a_request_over_the_bridges_limit_is_refused_unwritten(bridged):
    _, edge, target = bridged
    with edge.route(target, edge.look(target)) as route:
        (report,) = route.write(LETTER._replace(text='"' * 140_000))
    assert report.seen is Seen.REFUSED
    assert "262144" in report.detail


def test_a_bridge_that_closed_just_before_the_write_keeps_the_mail_waiting(bridged):
    _, edge, target = bridged
    with edge.route(target, edge.look(target)) as route:
        (bridge,) = bridge_files.running(target.home.env)
        Path(bridge.address).unlink()
        with pytest.raises(NotNow):
            route.write(LETTER)


def test_a_chat_that_the_bridge_does_not_offer_takes_its_mail_by_the_hook(sandbox, model):
    harness, mail = CursorWithBridge(sandbox, model).start(), Mail(sandbox)
    session = harness.open()
    harness.set(unlisted_threads=True)
    receipt = mail.send(session.id, "hello")
    mail.wait_until(receipt, lambda s: s["waiting"] == "next_turn", "the wait for a turn")
    harness.run_turn(session)
    assert "hook" in mail.wait_for_proof(receipt, "turn")["method"]


def test_an_open_cli_chat_is_never_resumed_even_if_it_looked_closed(sandbox, model):
    harness, edge = CursorCli(sandbox, model).start(), CliEdge()
    session = harness.open()
    target = target_of(edge, harness, session)
    presence = edge.look(target)
    assert (presence.condition, presence.pid) == (Condition.IDLE, session.pane.process.pid)
    with pytest.raises(NotNow) as refusal:
        edge.route(target, CLOSED)
    assert refusal.value.waiting is Waiting.NEXT_TURN


def test_a_chat_whose_directory_has_moved_is_not_resumed_into_an_empty_one(sandbox, model):
    harness, edge = CursorCli(sandbox, model).start(install=False), CliEdge()
    session = harness.open(workspace=sandbox.directory("before"))
    harness.close(session)
    session.workspace.symlink_to(session.workspace.rename(sandbox.root / "after"))
    with pytest.raises(AxiOwlError, match="has moved"):
        edge.route(target_of(edge, harness, session), CLOSED)


def test_a_chat_in_the_other_config_folder_is_resumed_there(sandbox, model):
    harness, mail = CursorCli(sandbox, model).start(install=False), Mail(sandbox)
    sandbox.env["XDG_CONFIG_HOME"] = str(sandbox.home / ".config")
    session = harness.open()
    harness.close(session)
    del sandbox.env["XDG_CONFIG_HOME"]
    mail.wait_for_proof(mail.send(session.id, "hello", "--resume"), "turn")
    assert model.last_request(session.id).answers == 1


def test_a_cli_that_exits_at_once_fails_the_message_with_its_complaint(sandbox, model):
    harness, mail = CursorCli(sandbox, model).start(install=False), Mail(sandbox)
    session = harness.open()
    harness.close(session)
    harness.set(logged_out=True)
    receipt = mail.send(session.id, "hello", "--resume")
    status = mail.wait_until(receipt, lambda s: s["state"] == "failed", "a refusal")
    assert "Authentication required" in status["reason"]
