"""What a sender is told when its mail expires or gets no answer."""

import pytest

from axiowl.delivery import pull
from axiowl.registry import lookup
from axiowl.store import messages


def test_expired_mail_fails_unwritten_and_many_notices_come_as_one(desk):
    api = desk.session("api", condition="closed")
    sent = [desk.send("api", str(number), "--ttl", "2h") for number in range(25)]
    kept = desk.send("api")
    desk.work(after=7201)
    assert {desk.standing(message) for message in sent} == {("failed", None)}
    (notice,) = desk.notices()
    assert (sent[0] in notice, "expired" in notice, "and 5 more" in notice) == (True,) * 3
    api.set(condition="idle")
    desk.work()
    assert api.ids() == [kept]


def test_a_notice_resumes_nothing_and_if_never_taken_goes_to_the_operator(desk):
    desk.session("api", condition="closed")
    web = desk.session("web")
    desk.send("api", "hi", "--ttl", "1m", by=web)
    web.set(condition="closed")
    desk.json("policy", "web", "--when-closed", "resume")
    desk.work(after=61)
    desk.work(after=2)
    desk.work(after=2 * 86400)
    assert (web.received(), len(desk.json("list", "messages"))) == ([], 2)
    assert ["for 'web', which never took it" in notice for notice in desk.notices()] == [True]


@pytest.mark.parametrize(
    ("ending", "after", "words"),
    [
        (
            lambda api, sent: api.show(sent, "TURN_ENDED", words="I give up"),
            0,
            "not a reply: 'I give up'",
        ),
        (lambda api, sent: api.show(sent, "TURN_FAILED", detail="quota"), 0, "turn failed (quota)"),
        (lambda api, sent: api.set(condition="blocked"), 301, "blocked at an approval for 5m"),
        (lambda api, sent: api.set(condition="closed"), 6, "closed before the turn ended"),
    ],
    ids=["silent", "failed", "blocked", "closed"],
)
def test_a_question_without_an_answer_gives_one_notice(desk, ending, after, words):
    api, web = desk.session("api", mode="turn"), desk.session("web")
    sent = desk.send("api", "which port?", "--expect-reply", by=web)
    desk.work(after=600)
    ending(api, sent)
    desk.work()
    assert web.texts() == []
    for seconds in (after, 2, 1000, 2):
        desk.work(after=seconds)
    assert [words in text for text in web.texts()] == [True]
    assert desk.json("wait", sent, "--for", "reply", status=1)["outcome"] == "unanswered"
    assert [row["message_id"] for row in desk.json("list", "messages", "--unanswered")] == [sent]


def test_an_answered_question_gives_no_notice(desk):
    api = desk.session("api", mode="turn")
    sent = desk.send("api", "which port?", "--expect-reply")
    desk.work()
    desk.send("operator", "8080", "--reply-to", sent, by=api)
    api.show(sent, "TURN_ENDED")
    desk.work()
    assert (desk.notices(), desk.status(sent)["proof"]) == ([], "reply")


def test_silence_is_noticed_after_a_fetch_and_after_expiry(desk):
    fetcher = desk.session("fetcher", waiting="next_turn", condition="busy")
    slow = desk.session("slow", mode="turn")
    fetched, brief = (
        desk.send(to, "?", "--expect-reply", "--ttl", "1m") for to in ("fetcher", "slow")
    )
    assert pull.fetch(messages.find(fetched), lookup.find("fetcher"))[1]
    desk.work()
    desk.work(after=120)
    assert desk.notices() == []
    fetcher.set(condition="idle"), slow.set(condition="closed")
    desk.work()
    desk.work(after=6)
    (notice,) = desk.notices()
    assert (fetched in notice, brief in notice) == (True, True)
