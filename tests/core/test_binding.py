"""A name follows /clear; mail never does."""

import time


def clear(desk, session):
    """The same process starts a fresh conversation, with the same title."""
    desk.skipped += 1
    session.set(condition="closed")
    fresh = desk.session(title=session.state["title"], seat="window", fresh_since=time.time())
    desk.skipped += 1
    return fresh


def test_after_clear_the_name_and_policies_follow_but_older_mail_waits(desk):
    old = desk.session("api", title="work", seat="window", waiting="session_not_ready")
    desk.json("policy", "api", "--max-hops", "7", "--when-closed", "resume")
    desk.json("registry", "alias", "api", "backend")
    older = desk.send("api", "older")
    desk.work()
    fresh = clear(desk, old)
    newer = desk.send("api", "newer")  # before AxiOwl has noticed
    desk.work()
    newest = desk.send("backend", "newest")
    desk.work()
    assert (old.ids(), fresh.ids()) == ([], [newer, newest])
    assert desk.standing(older) == ("accepted_by_axiowl", "binding_conflict")
    assert desk.agent("api")["max_hops"] == 7
    desk.json("registry", "rebind", "api", "--with-mail")
    desk.work()
    assert fresh.ids()[-1] == older


def test_older_mail_goes_when_its_own_conversation_reopens(desk):
    old = desk.session("api", seat="window", waiting="session_not_ready")
    older = desk.send("api", "older", "--resume")
    fresh = clear(desk, old)
    desk.work()
    assert old.ids() == []
    old.set(condition="idle", seat="another window", waiting=None)
    desk.work()
    assert (old.ids(), fresh.ids(), desk.agent("api")["provider_session_id"]) == (
        [older],
        [],
        fresh.id,
    )


def test_going_back_to_the_cleared_conversation_is_a_conflict(desk):
    old = desk.session("api", seat="window", fresh_since=time.time())
    fresh = clear(desk, old)
    assert desk.agent("api")["provider_session_id"] == fresh.id
    fresh.set(condition="closed")
    old.set(condition="idle")
    assert desk.agent("api")["condition"] == "binding-conflict"


def pick_another(desk):
    bound, other = (
        desk.session("api", seat="window"),
        desk.session(title="other", condition="closed"),
    )
    bound.set(condition="closed")
    other.set(condition="idle", seat="window")
    sent = desk.send("api", "hello", "--resume")
    desk.work()
    return bound, other, sent


def test_picking_another_conversation_is_a_conflict_until_the_bound_one_reopens(desk):
    bound, other, sent = pick_another(desk)
    row = desk.agent("api")
    assert (row["condition"], row["conflicting_session_id"]) == ("binding-conflict", other.id)
    (need,) = (n for n in desk.json("status")["needs_owner"] if n["kind"] == "binding_conflict")
    assert (bound.id in need["what"], other.id in need["what"], bound.ids()) == (True, True, [])
    assert ["rebind" in notice for notice in desk.notices()] == [True]
    bound.set(condition="idle", seat="second window")
    desk.work()
    assert (bound.ids(), other.ids(), desk.agent("api")["condition"]) == ([sent], [], "idle")


def test_rebind_moves_the_name_and_only_with_mail_the_mail(desk):
    bound, other, older = pick_another(desk)
    assert desk.json("registry", "rebind", "api")["provider_session_id"] == other.id
    newer = desk.send("api")
    desk.work()
    assert other.ids() == [newer]
    desk.json("registry", "rebind", "api", "--with-mail")
    desk.work()
    assert (bound.ids(), other.ids()) == ([], [newer, older])
