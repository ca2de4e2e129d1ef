"""The limits on model sessions: rate, repeats and hops."""

import time
from collections import deque
from itertools import cycle, pairwise

import pytest

from axiowl.registry import agents
from axiowl.routing import send


def test_a_repeat_within_ten_seconds_names_the_first(desk):
    desk.session("api")
    web = desk.session("web")
    first = desk.send("api", "same", by=web)
    assert first in desk.receipt("api", "same", by=web, status=1)["error"]
    desk.send("operator", "same", by=web)
    desk.work(after=11)
    assert desk.send("api", "same", by=web) != first


def test_the_sixty_first_send_in_a_minute_is_refused_but_not_a_scripts(desk):
    web = desk.session("web")
    for number in range(60):
        desk.send("operator", str(number), by=web)
        desk.send("operator", "a script may repeat itself")
    assert "60 sends a minute" in desk.receipt("operator", by=web, status=1)["error"]
    assert desk.receipt("operator")["state"] == "accepted_by_axiowl"
    desk.work(after=60)
    assert desk.receipt("operator", by=web)["state"] == "accepted_by_axiowl"


def tell(desk, sender, recipient, text):
    """One hop at a model's pace, without the cost of parsing a command line."""
    host = agents.of_session("folder", sender.id)
    message = send.send(send.Request(recipient.id, text, host=host))
    desk.skipped += 2
    desk.run_tasks()
    return message


def pass_round(desk, ring, on_hop=lambda number: None):
    """Forward fresh messages round the ring until one is held, and return it and their count."""
    for number, (sender, recipient) in enumerate(pairwise(cycle(ring)), 1):
        assert number < 300, "the ring was never stopped"
        on_hop(number)
        if (message := tell(desk, sender, recipient, str(number))).hold:
            return message.message_id, number
    raise AssertionError


@pytest.mark.parametrize("size", [2, 3, 7])
def test_a_slow_ring_of_any_size_runs_out_and_others_still_get_through(desk, size):
    ring = [desk.session(f"agent {number}") for number in range(size)]
    held, count = pass_round(desk, ring)
    assert (count, desk.status(held)["waiting"]) == (101, "loop_guard")
    assert [held in notice for notice in desk.notices()] == [True]
    recipient = ring[101 % size]
    bystander = desk.send(recipient.id, by=desk.session("bystander"))
    desk.work()
    assert bystander in recipient.ids()
    assert held not in recipient.ids()


def test_release_starts_the_count_again_and_either_end_can_set_the_limit(desk):
    api, web = desk.session("api"), desk.session("web")
    desk.json("policy", "web", "--max-hops", "4")
    held, count = pass_round(desk, [api, web])
    assert count == 5
    desk.json("resolve", held, "release")
    desk.run_tasks()
    assert (held in web.ids(), pass_round(desk, [web, api])[1]) == (True, 4)


def test_a_prompt_typed_by_a_person_starts_the_count_again(desk):
    desk.configure("max_hops = 10")
    api, web = desk.session("api"), desk.session("web")

    def type_at_seven(number):
        if number == 7:
            api.set(prompted_at=time.time() + 0.1)
            desk.skipped += 1

    assert pass_round(desk, [api, web], type_at_seven)[1] == 17


def test_a_coordinator_can_hand_300_tasks_to_ten_workers(desk):
    boss = desk.session("boss")
    busy = deque(desk.session(f"worker {number}") for number in range(10))
    sent = [tell(desk, boss, worker, f"task {number}") for number, worker in enumerate(busy)]
    for number in range(10, 310):
        busy.rotate(-1)
        sent.append(tell(desk, busy[-1], boss, f"report {number}"))
        if number < 300:
            sent.append(tell(desk, boss, busy[-1], f"task {number}"))
    assert not any(message.hold for message in sent)
    assert (len(boss.ids()), sum(len(worker.ids()) for worker in busy)) == (300, 300)


def test_a_prompt_still_counts_when_other_mail_follows_it(desk):
    api, web, ops = (desk.session(name) for name in ("api", "web", "ops"))
    for number in range(3):
        tell(desk, api, web, str(number)), tell(desk, web, api, str(number))
    api.set(prompted_at=time.time())
    tell(desk, ops, api, "by the way")
    assert tell(desk, api, web, "a new job").hop == 2
