"""The queries behind the page."""

import time

from axiowl.registry import lookup
from axiowl.store import database
from axiowl.team import history, threads, traffic
from axiowl.web import picture
from benchmarks import population
from tests.web.staging import add_mailboxes, post, stored

EVERYTHING = history.Filters()


def pages(listing):
    found, before = [], None
    while True:
        entries, before = listing(before)
        found += entries
        if before is None:
            return found


def test_paging_reaches_every_conversation_and_all_of_the_inbox():
    population.fill(messages=900, agents=20)
    mail = history.find(EVERYTHING, limit=None)
    conversations = pages(lambda before: threads.conversations(EVERYTHING, before))
    newest = {message.thread: message.seq for message in mail}
    assert [entry.message.seq for entry in conversations] == sorted(newest.values(), reverse=True)
    assert sum(entry.size for entry in conversations) == len(mail)
    inbox = [entry.message.seq for entry in pages(lambda before: threads.inbox(before=before))]
    assert len(inbox) > threads.PAGE
    assert inbox == [m.seq for m in reversed(mail) if m.recipient_id == "operator"]


def test_a_long_conversation_is_one_entry_and_opens_round_any_message():
    add_mailboxes("a", "b")
    with database.transaction():
        older, ids = post("a", "b", "older"), [post("a", "b", "start")]
        for n in range(250):
            ids.append(post("a", "b", f"more {n}", reply_to=ids[-1]))
    entries = threads.conversations(EVERYTHING).entries
    assert [(e.first.message_id, e.size) for e in entries] == [(ids[0], 251), (older, 1)]
    thread = threads.around(stored(ids[100]))
    assert [m.message_id for m in thread.earlier + thread.later] == ids[75:100] + ids[-25:]
    assert (thread.more_earlier, thread.more_between) == (True, True)


def test_traffic_counts_each_direction_within_the_last_day(monkeypatch):
    add_mailboxes("a", "b")
    then = time.time() - 2 * traffic.WINDOW
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: then)
        post("a", "operator", "long ago")
    for sender, to in ("ab", "ab", "ba", "aa"):
        post(sender, to, "hello")
    a, b = (lookup.find(name).agent_id for name in "ab")
    recent = traffic.recent()
    assert ([flow[:3] for flow in recent.flows], recent.whole_window) == (
        [(a, b, 2), (b, a, 1)],
        True,
    )
    monkeypatch.setattr(traffic, "MOST_MESSAGES", 2)
    assert not traffic.recent().whole_window


def test_the_picture_keeps_the_busiest_agents_and_the_chosen_one():
    add_mailboxes(*(names := [f"agent-{n:02}" for n in range(14)]))
    ids = [lookup.find(name).agent_id for name in names]
    flows = [traffic.Flow("operator", to, 100 - n, 0.0) for n, to in enumerate(ids)]
    drawn = picture.draw(flows, None)
    assert ([dot.agent.label for dot in drawn.dots], drawn.omitted) == (
        ["operator", *names[:11]],
        3,
    )
    assert picture.draw(flows, ids[-1]).dots[-1].agent.label == names[-1]
