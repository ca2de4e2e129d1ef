"""The edge against the real Codex, with terminals attached to its shared daemon."""

import json
import signal
import sys
import time
from contextlib import ExitStack

import psutil
import pytest

from axiowl.errors import AxiOwlError
from axiowl.model import Condition
from axiowl.providers.codex import daemon, proof, threads
from axiowl.providers.codex.home import daemon_socket
from axiowl.providers.edge import NotNow, Seen
from tests.providers.codex.direct import EDGE, Posted, await_condition, look, target
from tests.rig import PATIENCE, Fail, Say, Session, eventually, processes, unique

pytestmark = [pytest.mark.harness, pytest.mark.xdist_group("codex-daemon")]


@pytest.fixture(scope="module")
def _shared_session(_shared_codex):
    skill = _shared_codex.home / "skills" / "deploy" / "SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("---\nname: deploy\ndescription: Ships it.\n---\nTHE-SKILL-ITSELF\n")
    return _shared_codex.open()


@pytest.fixture
def session(codex, _shared_session):
    await_condition(_shared_session.id, Condition.IDLE)
    return _shared_session


def test_proof_reaches_the_turn_and_its_last_words(codex, session):
    codex.model.on("run the tests", Say("all 12 pass"))
    posted = Posted(session.id, "run the tests\r\n\t\u2028 🦉 ")
    assert posted.until(Seen.TURN_ENDED).last_words == "all 12 pass"
    assert posted.seen[0] is Seen.ACCEPTED
    assert Seen.IN_TRANSCRIPT in posted.seen


def test_the_proxy_that_windows_needs_reaches_the_daemon_or_shows_that_it_has_gone(
    codex, session, monkeypatch, tmp_path
):
    monkeypatch.setattr(daemon, "NEEDS_PROXY", True)
    monkeypatch.setattr(daemon, "QUICK_SECONDS", PATIENCE)
    with ExitStack() as closing:
        proxied = daemon.connect(EDGE.home(), closing)
        (proxy,) = (p for p in psutil.Process().children() if "proxy" in p.cmdline())
        monkeypatch.setattr(daemon, "standing", lambda _: proxied)
        posted = Posted(session.id, "long " * 50_000)
        assert posted.method == "codex_queue"
        posted.until(Seen.TURN_ENDED)
    eventually(lambda: not processes.is_alive(proxy), "the proxy to leave")

    daemon_socket(tmp_path).parent.mkdir()
    daemon_socket(tmp_path).touch()
    with ExitStack() as closing:
        assert daemon.connect(EDGE.home()._replace(path=tmp_path), closing) is None


def test_a_turn_that_the_model_fails_is_reported_as_failed(codex, session):
    codex.model.on("doomed", Fail())
    assert "scripted failure" in Posted(session.id, "doomed").until(Seen.TURN_FAILED).detail


def test_the_daemon_owns_the_thread_so_a_second_terminal_may_join(codex, session):
    presence = look(session.id)
    assert EDGE.joins_open_session(presence)
    assert presence.pid == (codex.daemon.pid if sys.platform == "linux" else None)


def test_an_approval_prompt_shows_as_blocked(codex, session):
    with codex.at_permission_prompt(session):
        await_condition(session.id, Condition.BLOCKED)


def test_esc_holds_queued_mail_and_the_next_message_releases_it_in_order(codex, session):
    with codex.busy(session):
        await_condition(session.id, Condition.BUSY)
        first = Posted(session.id)
        session.pane.press("Escape")
        assert "Esc" in first.until(Seen.HELD).detail
    await_condition(session.id, Condition.IDLE)
    second = Posted(session.id)
    second.until(Seen.TURN_ENDED)
    assert codex.received(session)[-2:] == [first.text, second.text]


def test_a_cut_off_write_is_settled_by_the_queue_and_then_by_the_rollout(codex, session):
    with codex.busy(session):
        posted = Posted(session.id)
        found = EDGE.observe(posted.target, posted.letter, dict(posted.mark_before))
        assert [report.seen for report in found] == [Seen.ACCEPTED]
    posted.until(Seen.TURN_ENDED)
    found = EDGE.observe(posted.target, posted.letter, dict(posted.mark_before))
    assert [report.seen for report in found] == [Seen.IN_TRANSCRIPT, Seen.TURN_ENDED]


def test_a_stalled_daemon_gives_no_route_until_it_recovers(codex, session):
    codex.daemon.send_signal(signal.SIGSTOP)
    try:
        with pytest.raises(NotNow), EDGE.route(target(session.id), look(session.id)):
            pass
    finally:
        codex.daemon.send_signal(signal.SIGCONT)
    Posted(session.id).until(Seen.TURN_ENDED)


def test_only_mail_that_still_waits_can_be_withdrawn(codex, session):
    with codex.busy(session):
        withdrawn = Posted(session.id)
        kept = Posted(session.id, f"about {json.dumps(withdrawn.letter.message_id)}")
        assert withdrawn.withdraw()
        assert not withdrawn.withdraw()
    kept.until(Seen.TURN_ENDED)
    assert not kept.withdraw()
    assert codex.model.count(withdrawn.text) == 0


def test_mail_that_somebody_deletes_from_the_queue_is_reported_lost(codex, session, monkeypatch):
    monkeypatch.setattr(proof, "IN_TRANSIT_SECONDS", 0)
    with codex.busy(session):
        posted = Posted(session.id)
        item = threads.queued_item(EDGE.home(), session.id, posted.letter.message_id)
        shared = daemon.standing(EDGE.home())
        shared.call("thread/queue/delete", threadId=session.id, queuedSubmissionId=item)
    posted.until(Seen.REFUSED)


def test_a_message_cannot_invoke_a_skill_and_other_dollars_are_untouched(codex, session):
    link = f"[$other]({codex.home}/skills/deploy/SKILL.md)"
    Posted(session.id, f"$deploy {link} echo $HOME $total").until(Seen.TURN_ENDED)
    request = codex.model.last_request(session.id)
    assert "THE-SKILL-ITSELF" not in json.dumps(request.body)
    assert "echo $HOME $total" in request.text

    unescaped = [{"type": "text", "text": "$deploy"}]
    daemon.standing(EDGE.home()).call(
        "thread/queue/add", threadId=session.id, clientUserMessageId="raw", input=unescaped
    )
    codex.model.wait_for("THE-SKILL-ITSELF", session.id)


def test_text_over_the_limit_of_codex_is_refused_and_the_next_arrives(session):
    assert Posted(session.id, "x" * 1_100_000).seen == [Seen.REFUSED]
    Posted(session.id).until(Seen.TURN_ENDED)


def test_only_a_typed_prompt_counts_as_a_persons(codex, session):
    since = time.time()
    Posted(session.id).until(Seen.TURN_ENDED)
    assert not EDGE.prompted_since(target(session.id), since)
    codex.run_turn(session)
    assert EDGE.prompted_since(target(session.id), since)
    assert not EDGE.prompted_since(target(session.id), time.time())


def test_a_rescan_finds_a_rename_and_leaves_out_the_rest(session):
    def rescan(since):
        return {found.session_id: found.title for found in EDGE.stored(EDGE.home(), since)}

    since = time.time()
    EDGE.rename(target(session.id), "naïve 名前")
    assert rescan(since)[session.id] == "naïve 名前"
    assert rescan(since + 3600) == {}


def test_a_terminal_with_no_prompt_yet_takes_mail(codex, session):
    fresh = Session("", codex.sandbox.directory("fresh"))
    codex.launch(fresh)
    (found,) = eventually(
        lambda: [s for s in EDGE.live(EDGE.home()) if s.workspace == str(fresh.workspace)]
    )
    assert (found.provider, found.presence.condition) == ("codex_cli", Condition.IDLE)
    Posted(found.session_id).until(Seen.TURN_ENDED)


def test_bypassed_approvals_show_while_open_and_after_closing(codex, session):
    reckless = codex.open("--dangerously-bypass-approvals-and-sandbox")
    assert (look(session.id).bypassed, look(reckless.id).bypassed) == (False, True)
    with codex.busy(reckless):  # the pause after Esc outlasts closing, and must not stop a resume
        reckless.pane.press("Escape")
        await_condition(reckless.id, Condition.IDLE)
    codex.close(reckless)
    assert look(reckless.id)[:4] == (Condition.CLOSED, "", None, True)

    Posted(reckless.id).until(Seen.TURN_ENDED)
    await_condition(reckless.id, Condition.CLOSED)  # our connection does not keep it loaded
    assert look(reckless.id).bypassed


def test_an_archived_thread_is_retired_and_takes_no_mail(codex, session):
    created = EDGE.create(EDGE.home(), unique("old"), codex.sandbox.workspace)
    since = time.time() - 1
    codex.sandbox.run("codex", "archive", created.session_id, check=True)
    stored = {found.session_id: found for found in EDGE.stored(EDGE.home(), since)}
    assert stored[created.session_id].retired
    with pytest.raises(AxiOwlError, match="codex unarchive"):
        Posted(created.session_id)
