"""The edge against the real Codex, where no shared daemon runs."""

import subprocess

import pytest

from axiowl.errors import AxiOwlError
from axiowl.model import Condition, Waiting
from axiowl.providers.codex import server
from axiowl.providers.edge import Seen
from tests.providers.codex.direct import EDGE, Posted, await_condition, look, target
from tests.rig import Hang, Say, Session, Shell, eventually, unique

pytestmark = [pytest.mark.harness, pytest.mark.xdist_group("codex-no-daemon")]


def create(codex):
    return EDGE.create(EDGE.home(), unique("made"), codex.sandbox.workspace)


def test_a_terminal_of_its_own_from_before_its_first_prompt_until_it_is_killed(codex):
    session = Session("", codex.sandbox.workspace, args=("--no-daemon",))
    codex.launch(session)
    (found,) = eventually(lambda: list(EDGE.live(EDGE.home())))
    assert found.presence.condition is Condition.INACTIVE
    assert "first prompt" in found.presence.detail

    codex.begin(session)
    hang = Hang()
    codex.model.on("long job", hang)
    running = Posted(session.id, "long job")
    assert running.method == "codex_queue_other_owner"
    hang.wait()
    await_condition(session.id, Condition.BUSY)
    assert not EDGE.joins_open_session(look(session.id))
    waiting = Posted(session.id)

    codex.kill(session)
    await_condition(session.id, Condition.CLOSED)
    assert "stopped" in running.until(Seen.TURN_FAILED).detail
    assert "closed" in waiting.until(Seen.HELD).detail

    hang.release()
    codex.reopen(session)
    waiting.until(Seen.TURN_ENDED)
    assert (codex.model.count("long job"), codex.model.count(waiting.text)) == (1, 1)

    with codex.busy(session):
        session.pane.press("Escape")
        await_condition(session.id, Condition.IDLE)
    paused = Posted(session.id)
    assert paused.seen == [Seen.ACCEPTED, Seen.HELD]
    codex.run_turn(session)
    paused.until(Seen.TURN_ENDED)
    codex.close(session)


def test_a_created_thread_answers_without_a_window_and_then_opens_in_one(codex):
    configuration = (codex.home / "config.toml").read_text()
    made = create(codex)
    assert (codex.home / "config.toml").read_text() == configuration
    assert (made.workspace, made.presence.bypassed) == (str(codex.sandbox.workspace), False)
    assert codex.model.received(made.session_id) == []

    hang = Hang()
    codex.model.on("first task", hang, Say("first answer"))
    posted = Posted(made.session_id, "first task")
    hang.wait()
    assert look(made.session_id).waiting is Waiting.SESSION_NOT_READY
    with pytest.raises(AxiOwlError, match="resumed turn"):
        EDGE.open_command(target(made.session_id), [])
    hang.release()
    assert posted.until(Seen.TURN_ENDED).last_words == "first answer"
    await_condition(made.session_id, Condition.CLOSED)
    assert not (codex.home / "app-server-control" / "app-server-control.sock").exists()

    codex.trust(codex.sandbox.workspace)
    session = Session(made.session_id, codex.sandbox.workspace)
    session.pane = codex.tmux.open(*EDGE.open_command(target(session.id), ["--no-daemon"]))
    session.pane.wait_for("first answer")
    codex.close(session)


def test_a_turn_without_a_window_is_denied_what_needs_approval(codex):
    made, forbidden = create(codex), codex.sandbox.workspace / "forbidden"
    rule = codex.model.on("risky", Shell(f"touch {forbidden}", dict(codex.permission_extra)), Say())
    Posted(made.session_id, "risky").until(Seen.TURN_ENDED)
    assert "rejected" in rule.result()
    assert not forbidden.exists()
    await_condition(made.session_id, Condition.CLOSED)


def test_a_thread_that_codex_does_not_have_is_an_error(codex):
    with pytest.raises(AxiOwlError, match="no stored thread"):
        Posted("01a2d699-0000-7000-8000-000000000000")


def test_a_stand_in_for_the_desktop_app_is_found_as_codex_and_takes_mail(codex):
    """The app is a private app-server on the same home, under its own client name."""
    app = codex.sandbox.spawn(
        "codex", "app-server", stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    )
    client = server.Server(lambda t: app.stdin.write(f"{t}\n".encode()), app.stdout, alone=True)
    client.call("initialize", clientInfo={"name": "Codex Desktop", "version": "1"})
    thread_id = client.call("thread/start", cwd=str(codex.sandbox.workspace))["thread"]["id"]
    client.call("thread/name/set", threadId=thread_id, name="in the app")

    (found,) = (s for s in EDGE.live(EDGE.home()) if s.session_id == thread_id)
    assert (found.provider, found.title) == ("codex", "in the app")
    Posted(thread_id).until(Seen.TURN_ENDED)
    EDGE.rename(target(thread_id), "renamed from outside")
    assert look(thread_id).handle.thread.name == "renamed from outside"
    app.stdin.close()
    await_condition(thread_id, Condition.CLOSED)
