"""The sidecar and resumed turns when things go wrong, on Antigravity's stand-ins."""

import os

import pytest

from axiowl.model import Condition
from axiowl.providers.antigravity import places
from axiowl.providers.antigravity.app import AppEdge
from axiowl.providers.edge import Letter, NotNow, Seen, Target
from tests.rig import eventually
from tests.rig.harnesses.antigravity import Agy, AntigravityApp
from tests.rig.mail import Mail, writes

pytestmark = pytest.mark.posix

LETTER = Letter("id-1", "[AxiOwl message id-1] hello", None, "operator")


@pytest.fixture
def app(sandbox, model):
    return AntigravityApp(sandbox, model).start()


def target_of(session):
    return Target("antigravity", session.id, AppEdge().home())


def write(session, letter=LETTER):
    edge, target = AppEdge(), target_of(session)
    with edge.route(target, edge.look(target)) as route:
        return [*route.write(letter), *edge.observe(target, letter, route.mark)]


def test_agentapis_echo_is_no_proof_and_what_it_cannot_carry_is_refused(app):
    session = app.open()
    app.set(drops_messages=True)
    assert [report.seen for report in write(session)] == [Seen.UNVERIFIED]
    for text, cause in (("a\0b", "NUL"), ("é" * 65536, "131071 bytes")):
        (report,) = write(session, LETTER._replace(text=text))
        assert (report.seen, cause in report.detail) == (Seen.REFUSED, True)


def test_hooks_stand_back_just_after_the_sidecar_wrote_so_that_order_holds(app, sandbox):
    session, mail = app.open(), Mail(sandbox)
    mail.wait_for_proof(mail.send(session.id, "first"), "turn")
    with app.busy(session):
        second = mail.send(session.id, "second")
        mail.wait_until(second, lambda s: s["waiting"] == "session_not_ready", "it to wait")
        os.utime(sandbox.state / "run" / "woken" / session.id)  # however slow this machine is
    assert "sidecar" in mail.wait_for_proof(second, "turn")["method"]


def test_nothing_is_sent_to_an_id_that_the_app_does_not_know(app):
    session = app.open()
    app.set(forgets=True)
    with pytest.raises(NotNow, match="not found"):
        write(session)


def test_a_cancelled_turn_stops_counting_as_busy_and_can_be_woken(app, model):
    session = app.open()
    with app.busy(session):
        assert AppEdge().look(target_of(session)).condition is Condition.BUSY
        app.abort(session)
    eventually(lambda: app.stops(session) == 2, "the cancelled turn to end")
    os.utime(places.transcript(AppEdge().home().path, session.id), (1, 1))
    write(session)
    model.wait_for(LETTER.text, session.id)


def test_the_sidecar_leaves_when_the_app_dies_under_it(app, sandbox):
    app.open()
    (address,) = sandbox.state.glob("run/bridge-*")
    app.window.process.kill()
    eventually(lambda: not address.exists(), "its socket to go")


def test_without_the_sidecar_an_app_conversation_takes_mail_at_its_next_turn(app, sandbox):
    app.wakes, mail = False, Mail(sandbox)
    places.sidecar_manifest(sandbox.env).unlink()
    session = app.open()
    receipt = mail.send(session.id, "hello")
    mail.wait_until(receipt, lambda s: s["waiting"] == "next_turn", "the wait for a turn")
    app.run_turn(session)
    mail.wait_for_proof(receipt, "turn")


def test_creating_an_app_conversation_is_plainly_not_supported(sandbox):
    done = sandbox.axiowl("create", "--provider", "antigravity", "--name", "api")
    assert done.returncode == 1
    assert "support" in done.stderr


@pytest.fixture
def closed(sandbox, model):
    agy = Agy(sandbox, model).start(install=False)
    session = agy.open()
    agy.close(session)
    return agy, session


def test_agy_is_given_nothing_once_it_names_another_conversation(closed, sandbox, model):
    (agy, session), mail = closed, Mail(sandbox)
    agy.set(forgets=True)
    receipt = mail.send(session.id, "Are you there?", "--resume")
    status = mail.wait_until(receipt, lambda s: s["state"] == "failed", "a refusal")
    assert (writes(status), model.count("Are you there?")) == (0, 0)


def test_text_that_agy_ran_elsewhere_is_unknown_and_the_other_session_is_named(closed, sandbox):
    (agy, session), mail = closed, Mail(sandbox)
    agy.set(forgets=True, reads_before_init=True)
    receipt = mail.send(session.id, "Are you there?", "--resume")
    status = mail.wait_until(
        receipt, lambda s: "another session" in (s["reason"] or ""), "a verdict"
    )
    made = {path.stem for path in sandbox.home.glob(".gemini/*/conversations/*.db")} - {session.id}
    assert (status["state"], status["proof"]) == ("unknown", "none")
    assert made.pop() in status["reason"]
