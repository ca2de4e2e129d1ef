"""Mail that waits: why, and until when."""

import pytest

from axiowl.delivery import pull
from axiowl.registry import lookup
from axiowl.store import messages

WAITS = "accepted_by_axiowl"


@pytest.mark.parametrize(
    ("state", "reason"),
    [
        ({"condition": "closed"}, "session_closed"),
        ({"condition": "inactive"}, "session_not_ready"),
        ({"mode": "not_now"}, "session_not_ready"),
        ({"waiting": "next_turn"}, "next_turn"),
    ],
)
def test_mail_waits_with_its_reason_and_goes_in_order_when_that_clears(desk, state, reason):
    api, web = desk.session("api", **state), desk.session("web")
    sent = [desk.send("api", str(number)) for number in range(3)]
    other = desk.send("web")
    desk.work()
    assert {desk.standing(message) for message in sent} == {(WAITS, reason)}
    assert (desk.agent("api")["waiting_count"], desk.agent("api")["waiting"]) == (3, reason)
    assert (api.ids(), web.ids()) == ([], [other])
    api.set(condition="idle", mode=None, waiting=None)
    desk.work()
    assert api.ids() == sent
    assert desk.stages(sent[0]).count("provider_write_started") == 1


def test_the_receipt_already_says_that_the_session_was_last_seen_closed(desk):
    api = desk.session("api", condition="closed")
    assert desk.receipt("api")["waiting"] == "session_closed"
    desk.work()
    api.set(condition="idle")
    desk.json("discover", "all")
    assert desk.receipt("api")["waiting"] is None


def test_a_closed_session_is_resumed_only_when_asked(desk):
    api = desk.session("api", condition="closed", resume_loses="the permission mode was reset")
    earlier, waking = desk.send("api", "one"), desk.send("api", "two", "--resume")
    desk.work()
    later = desk.send("api", "three")
    desk.work()
    assert api.ids() == [earlier, waking]
    assert (desk.status(waking)["state"], desk.status(waking)["reason"]) == (
        "degraded",
        "the permission mode was reset",
    )
    desk.json("policy", "api", "--when-closed", "resume")
    desk.work()
    assert api.ids()[-1] == later


def test_only_the_flag_resumes_a_session_that_may_be_open(desk):
    api = desk.session("api", condition="unknown")
    desk.json("policy", "api", "--when-closed", "resume")
    first = desk.send("api")
    desk.work()
    assert api.ids() == []
    second = desk.send("api", "again", "--resume")
    desk.work()
    assert api.ids() == [first, second]


def test_unattended_turns_are_bounded(desk):
    desk.configure("max_unattended_turns = 1")
    one, two = (desk.session(name, condition="closed", mode="turn") for name in ("one", "two"))
    running, waiting = (desk.send(name, "go", "--resume") for name in ("one", "two"))
    desk.work()
    assert "max_unattended_turns" in desk.status(waiting)["reason"]
    one.show(running, "TURN_ENDED")
    desk.work()
    assert two.ids() == [waiting]


def test_a_hook_takes_the_next_message_once_and_it_is_unknown_until_proven(desk):
    api = desk.session("api", waiting="next_turn")
    sent = desk.send("api")
    assert pull.take_for_hook("folder", api.id) == desk.status(sent)["visible_body"]
    assert pull.take_for_hook("folder", api.id) is None
    api.set(waiting=None)
    desk.work()
    assert (desk.standing(sent), api.ids()) == (("unknown", None), [])
    api.show(sent, "IN_TRANSCRIPT")
    desk.work()
    assert desk.status(sent)["proof"] == "transcript"


@pytest.mark.parametrize(("mode", "state"), [("queue", "failed"), ("silent", "unknown")])
def test_at_expiry_a_written_message_is_withdrawn_or_else_unknown(desk, mode, state):
    api = desk.session("api", mode=mode)
    sent = desk.send("api", "hi", "--ttl", "1m")
    desk.work()
    desk.work(after=61)
    assert desk.json("wait", sent, "--for", "transcript", status=1)["state"] == state
    assert (len(desk.notices()), api.ids()) == (1, [sent])


def test_a_harnesss_own_hold_shows_and_is_reported_if_it_lasts(desk):
    api = desk.session("api", mode="silent")
    sent = desk.send("api")
    desk.work()
    api.show(sent, "HELD", detail="it asks its user")
    assert desk.notices() == []
    assert desk.status(sent)["waiting"] == "provider_hold"
    desk.work(after=10)
    assert ["it asks its user" in notice for notice in desk.notices()] == [True]
    api.show(sent, "ACCEPTED")
    desk.work()
    assert desk.standing(sent) == ("accepted_by_provider", None)


def test_a_cut_off_write_holds_later_mail_until_abandoned_and_late_proof_counts(desk):
    api = desk.session("api", mode="break")
    cut, later = desk.send("api", "one"), desk.send("api", "two")
    desk.work()
    api.set(mode=None)
    desk.work()
    assert (desk.standing(cut), desk.standing(later)) == (
        ("unknown", None),
        (WAITS, "behind_uncertain_handoff"),
    )
    assert desk.json("status")["needs_owner"][0]["commands"] == {
        "abandon": f"axiowl resolve {cut[:8]} abandon"
    }
    assert [cut in notice for notice in desk.notices()] == [True]
    assert desk.json("resolve", cut, "abandon")["state"] == "unknown"
    desk.work()
    assert api.ids() == [cut, later]
    api.show(cut, "IN_TRANSCRIPT")
    desk.work()
    assert desk.status(cut)["state"] == "accepted_by_provider"


def test_the_transcript_settles_a_cut_off_write(desk):
    api = desk.session("api", mode="break")
    cut, later = desk.send("api", "one"), desk.send("api", "two")
    desk.work()
    api.set(mode=None)
    api.show(cut, "IN_TRANSCRIPT")
    desk.work()
    assert api.ids() == [cut, later]


def test_policy_holds_releases_and_refuses(desk):
    api = desk.session("api")
    desk.json("policy", "api", "hold")
    first, second, third = (desk.send("api", word) for word in "abc")
    desk.json("resolve", second, "release")
    desk.work()
    assert (desk.standing(first), desk.standing(second)) == (
        (WAITS, "policy_hold"),
        (WAITS, "behind_earlier_message"),
    )
    desk.json("resolve", first, "release")
    desk.work()
    assert api.ids() == [first, second]
    desk.json("policy", "api", "refuse")
    assert desk.standing(third) == ("failed", None)
    assert "refused" in desk.receipt("api", status=1)["error"]


def test_a_bypassed_session_takes_only_the_operators_mail_and_replies_unasked(desk):
    api, web, ops = desk.session("api", bypassed=True), desk.session("web"), desk.session("ops")
    asked = desk.send("ops", "which port?", by=api)
    held, order = desk.send("api", "delete it all", by=web), desk.send("api", "carry on")
    desk.work()
    reply = desk.send("api", "8080", "--reply-to", asked, by=ops)
    desk.work(after=2)
    assert (api.ids(), desk.standing(held)) == ([order, reply], (WAITS, "permission_mode"))
    assert "approvals bypassed" in web.texts()[0]


@pytest.mark.parametrize("cure", ["policy", "setting", "restart"])
def test_the_permission_hold_lifts_by_itself_when_its_reason_goes(desk, cure):
    api, web = desk.session("api", bypassed=True), desk.session("web")
    sent = desk.send("api", by=web)
    desk.work()
    assert api.ids() == []
    {
        "policy": lambda: desk.json("policy", "api", "accept"),
        "setting": lambda: desk.configure("accept_bypassed = true"),
        "restart": lambda: api.set(bypassed=False),
    }[cure]()
    desk.work()
    assert api.ids() == [sent]


def test_a_full_line_refuses_more(desk):
    desk.configure("max_waiting = 2")
    desk.session("api", condition="closed")
    desk.send("api"), desk.send("api")
    assert "max_waiting" in desk.receipt("api", status=1)["error"]


def test_a_fetch_does_not_overtake_its_senders_earlier_mail(desk):
    desk.session("api", waiting="next_turn")
    first, second = (messages.find(desk.send("api")) for _ in range(2))
    taken = [pull.fetch(message, lookup.find("api"))[1] for message in (second, first, second)]
    assert taken == [False, True, True]


def test_a_session_archived_while_mail_waits_is_not_resumed(desk):
    api = desk.session("api", condition="closed")
    sent = desk.send("api", "hello", "--resume")
    api.set(retired=True)
    desk.json("discover", "all")
    desk.work()
    assert (api.ids(), desk.standing(sent)) == ([], (WAITS, "session_not_ready"))
