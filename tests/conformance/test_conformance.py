"""What every provider promises. After each test, `Scene.audit` checks for copies and strays."""

import re

import pytest

from tests.rig import Say, State, eventually, unique
from tests.rig.mail import proves, writes

LIVE = ("idle", "busy", "blocked", "open")
DELIVERED = ("accepted_by_provider", "degraded")


def only_if(condition):
    def mark(test):
        test.applies_to = condition
        return test

    return mark


def needs(state):
    return only_if(lambda driver: state in driver.states)


with_a_model = only_if(lambda driver: driver.has_model)


def test_an_idle_session_gets_the_text_once_and_its_neighbour_does_not(scene):
    letter = scene.send(scene.plain)
    assert letter.receipt["state"] == "accepted_by_axiowl"
    scene.expect_delivery(letter)
    scene.expect_delivery(scene.send(scene.customised))
    assert letter.tag not in "".join(scene.harness.received(scene.customised))


@with_a_model
def test_discovery_gives_each_open_session_one_sendable_row(scene):
    for _ in range(2):
        found = scene.sandbox.json("discover", scene.harness.provider)
        assert found["ok"]
    assert found["new_rows"] == 0
    for session in (scene.plain, scene.customised):
        row = scene.mail.agent(session)
        assert row["sendable"]
        assert row["condition"] != "closed"


@with_a_model
def test_the_model_is_told_the_sender_and_the_message_id(scene):
    letter = scene.send(scene.plain)
    scene.expect_delivery(letter)
    (text,) = (text for text in scene.harness.received(scene.plain) if letter.tag in text)
    header = text[: text.index(letter.body)]
    assert "operator" in header
    assert letter.receipt["message_id"] in header


def test_mail_arrives_in_the_order_in_which_it_was_sent(scene):
    letters = [scene.send(scene.plain, f"Step {number}.") for number in range(5)]
    for letter in letters:
        scene.expect_delivery(letter)
    scene.expect_order(letters)


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("/clear", id="slash"),
        pytest.param("!touch executed", id="bang"),
        pytest.param("--help", id="dash"),
        pytest.param("@private.txt and $(touch executed) `touch executed`", id="mention"),
        pytest.param(" \tnaïve 日本語 🦉 \"a\" 'b' <c> & \\n\n\n  indented\u2028", id="unicode"),
    ],
)
def test_text_stays_text(scene, text):
    private = unique("private")
    (scene.plain.workspace / "private.txt").write_text(private)
    scene.expect_delivery(scene.send(scene.plain, text))
    assert not (scene.plain.workspace / "executed").exists()
    assert scene.model.count(private) == 0


@with_a_model
def test_delivery_keeps_the_sessions_settings(scene):
    before = scene.harness.settings(scene.customised)
    assert before
    scene.expect_delivery(scene.send(scene.customised))
    assert scene.harness.settings(scene.customised) == before


@needs(State.DRAFT)
def test_a_half_typed_draft_is_kept_and_not_sent(scene):
    draft = unique("draft")
    scene.harness.type_draft(scene.plain, draft)
    letter = scene.send(scene.plain)
    # A provider that cannot deliver around a draft must hold the mail instead.
    if not scene.wait_until_handled(letter)["waiting"]:
        scene.expect_delivery(letter)
    scene.harness.wait_for_screen(scene.plain, draft)
    scene.harness.clear_draft(scene.plain)
    eventually(lambda: draft not in scene.harness.screen(scene.plain), "the draft to be cleared")
    scene.expect_delivery(letter)
    assert draft not in "".join(scene.harness.received(scene.plain))


@needs(State.BUSY)
def test_a_busy_session_is_not_interrupted_and_reads_its_mail_afterwards(scene):
    with scene.harness.busy(scene.plain):
        letters = [scene.send(scene.plain), scene.send(scene.plain)]
        assert not proves(scene.wait_until_handled(letters[0]), "turn")
        scene.expect_delivery(scene.send(scene.customised))
        assert not proves(scene.mail.status(letters[0].receipt), "turn")
        assert scene.copies(letters[0]) == 0
    for letter in letters:
        scene.expect_delivery(letter)
    scene.expect_order(letters)


@needs(State.BLOCKED)
def test_mail_does_not_answer_a_permission_prompt_and_arrives_after_it(scene):
    with scene.harness.at_permission_prompt(scene.plain):
        letter = scene.send(scene.plain, "y\n1\nyes\n")
        assert not proves(scene.wait_until_handled(letter), "turn")
        assert scene.copies(letter) == 0
    scene.expect_delivery(letter)


@only_if(lambda driver: driver.resumes and driver.wakes)
def test_resume_reaches_an_open_session_in_its_own_window(scene):
    text, answer = unique("text"), unique("answer")
    scene.model.on(text, Say(answer))
    scene.expect_delivery(scene.send(scene.plain, text, "--resume"))
    scene.harness.wait_for_screen(scene.plain, answer)


@needs(State.CLOSED)
def test_mail_for_a_closed_session_waits_and_goes_when_it_reopens(scene):
    scene.harness.close(scene.plain)
    letters = [scene.send(scene.plain), scene.send(scene.plain)]
    expect_to_wait_unwritten(scene, letters[0])
    scene.harness.reopen(scene.plain)
    for letter in letters:
        scene.expect_delivery(letter)
    scene.expect_order(letters)


@only_if(lambda driver: driver.resumes and State.CLOSED in driver.states)
def test_resume_wakes_a_closed_session_and_keeps_its_settings_or_says_what_was_lost(scene):
    session = scene.customised
    before = scene.harness.settings(session)
    scene.harness.close(session)
    status = scene.expect_delivery(scene.send(session, "Wake up.", "--resume"), DELIVERED)
    if status["state"] == "degraded":
        assert status["reason"]
    else:
        assert scene.harness.settings(session) == before
    eventually(lambda: scene.mail.agent(session)["condition"] not in LIVE, "the resumed run to end")
    scene.harness.reopen(session)
    scene.expect_delivery(scene.send(session))


def test_200_kb_arrives_whole_or_is_refused_with_the_limit_and_the_next_message_arrives(scene):
    text = "".join(
        f"line {number:06} of a long and quite ordinary text\n" for number in range(4400)
    )
    assert len(text) > 200_000
    large = scene.send(scene.plain, f"{text}END", status=None)
    scene.expect_delivery(scene.send(scene.plain))
    if (status := scene.mail.status(large.receipt))["state"] == "failed":
        assert re.search(r"\d", status["reason"]), "the refusal must name the limit"
        assert "line 000000" not in "".join(scene.harness.received(scene.plain))
    else:
        scene.expect_delivery(large)


@needs(State.KILLED)
def test_a_killed_session_is_not_taken_for_live_and_gets_its_mail_on_reopening(scene):
    scene.reusable = False  # The neighbour may have shared the killed process.
    scene.expect_delivery(scene.send(scene.plain))
    scene.harness.kill(scene.plain)
    letter = scene.send(scene.plain)
    expect_to_wait_unwritten(scene, letter)
    scene.harness.reopen(scene.plain)
    scene.expect_delivery(letter)


def expect_to_wait_unwritten(scene, letter):
    status = scene.wait_until_handled(letter)
    assert (status["state"], status["proof"], writes(status)) == ("accepted_by_axiowl", "none", 0)
    assert scene.copies(letter) == 0
    if scene.harness.wakes:
        assert status["waiting"] in ("session_closed", "session_not_ready")
        eventually(lambda: scene.mail.agent(letter.session)["condition"] not in LIVE, "not live")
