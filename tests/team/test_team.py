"""Agents write to each other with real tool calls; the model's log shows what each one read."""

import itertools

import pytest

from tests.rig import Say, Tool, eventually, unique
from tests.rig.mail import reply, writes

pytestmark = [pytest.mark.harness, pytest.mark.xdist_group("team")]

RING = [("claude", "codex"), ("codex", "opencode"), ("opencode", "copilot"), ("copilot", "claude")]


def send(to, body, **options):
    return Tool("axiowl_send_message", to=to.name, body=body, **options)


def expect_delivery(team, sender, recipient, body):
    read = team.model.wait_for(body, recipient.session.id).text
    status = team.mail.wait_for_proof(team.message(body), "transcript")
    assert (status["from_id"], status["to_id"]) == (sender.agent_id, recipient.agent_id)
    assert (status["state"], status["vouched"], writes(status)) == ("accepted_by_provider", True, 1)
    assert f'From: "{sender.name}"' in read
    assert team.model.count(body) == 1
    return status


def flush(team, member):
    """Mail goes in order, so whatever was on its way to `member` has been read after this."""
    team.mail.wait_for_proof(team.mail.send(member.name, unique("flush")), "turn")


def notices_about(team, status):
    rows = team.mail.history()
    return [row for row in rows if row["notice"] and status["message_id"] in row["body"]]


def test_a_message_goes_round_a_ring_of_all_four_harnesses(team):
    hops = [(team.members[a], team.members[b], unique(f"{a}-to-{b}")) for a, b in RING]
    for (_, _, received), (sender, recipient, body) in itertools.pairwise(hops):
        team.model.on(received, send(recipient, body), session=sender.session.id)
    first, second, body = hops[0]
    first.run_turn(send(second, body))

    assert [expect_delivery(team, *hop)["hop"] for hop in hops] == [1, 2, 3, 4]
    for _, recipient, body in hops:
        flush(team, recipient)
        assert team.model.count(body) == 1


@pytest.mark.parametrize("pair", RING, ids="-asks-".join)
def test_an_answer_wakes_the_asker_and_raises_the_question_to_reply(team, pair):
    asker, answerer = (team.members[kind] for kind in pair)
    question, answer = unique("question"), unique("answer")
    team.model.on(question, reply(answer), session=answerer.session.id)
    asker.run_turn(send(answerer, question, expect_reply=True))

    asked = expect_delivery(team, asker, answerer, question)
    assert expect_delivery(team, answerer, asker, answer)["reply_to"] == asked["message_id"]
    assert team.mail.wait_for_proof(asked, "reply")["proof"] == "reply"
    flush(team, answerer)
    flush(team, asker)
    assert notices_about(team, asked) == []


@pytest.mark.parametrize("pair", RING, ids="-asks-".join)
def test_a_question_that_gets_no_answer_gives_exactly_one_notice(team, pair):
    asker, silent = (team.members[kind] for kind in pair)
    question, last_words = unique("question"), unique("musing")
    team.model.on(question, Say(last_words), session=silent.session.id)
    asker.run_turn(send(silent, question, expect_reply=True))
    asked = expect_delivery(team, asker, silent, question)

    read = team.model.wait_for(last_words, asker.session.id).text
    assert asked["message_id"] in read
    assert "not a reply" in read
    flush(team, silent)  # A second silent turn must not give a second notice.
    flush(team, asker)
    (notice,) = notices_about(team, asked)
    assert notice["body"].count(asked["message_id"]) == 1
    assert team.model.count(last_words) == team.model.count(question) == 1
    assert team.mail.status(asked)["proof"] == "turn"


@pytest.mark.parametrize("pair", RING[::2], ids="-and-".join)
def test_two_models_that_answer_each_other_for_ever_are_stopped(team, pair, request):
    first, second = (team.members[kind] for kind in pair)
    limit, topic, numbers = 6, unique("thanks"), itertools.count(2)
    team.sandbox.axiowl("policy", first.name, "--max-hops", limit, check=True)

    def lift_the_limit():
        team.model.reset()
        for member in (first, second):
            team.sandbox.axiowl("resolve", "--agent", member.name, "abandon")
        team.sandbox.axiowl("policy", first.name, "--max-hops", 100, check=True)

    request.addfinalizer(lift_the_limit)
    team.model.on(topic, reply(lambda: f"{topic} number {next(numbers)}."), times=None)
    team.model.on(opening := unique("prompt"), send(second, f"{topic} number 1."))
    first.harness.type_prompt(first.session, opening)

    (held,) = eventually(
        lambda: [m for m in team.mail.history("--search", topic) if m["waiting"] == "loop_guard"],
        "the loop to be held",
    )
    assert held["body"] == f"{topic} number {limit + 1}."
    eventually(
        lambda: any(held["message_id"] in m["body"] for m in team.sandbox.json("inbox", "--all")),
        "the operator to be told",
    )
    flush(team, first)  # Other senders still get through.
    flush(team, second)
    copies = [team.model.count(f"{topic} number {n}.") for n in range(1, limit + 3)]
    assert copies == [1] * limit + [0, 0]
