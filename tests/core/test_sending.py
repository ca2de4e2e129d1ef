"""A send, its receipt, its visible body and its evidence."""

import re

import pytest


def test_a_receipt_claims_only_that_axiowl_has_it(desk):
    api = desk.session("api")
    done = desk.run("send", "--to", "api", "--from", "operator", "--body", "run the tests")
    labels = [line.split(":")[0] for line in done.stdout.splitlines()]
    assert labels == ["Message ID", "Delivery state", "Provider", "Delivery log"]
    assert "Delivery state: accepted_by_axiowl" in done.stdout
    assert api.received() == []


def test_the_timeline_runs_from_acceptance_to_the_end_of_the_turn(desk):
    api = desk.session("api")
    sent = desk.send("api", "run the tests")
    desk.work()
    assert desk.stages(sent) == [
        "accepted",
        "target_resolved",
        "route_resolved",
        "delivery_worker_handoff_started",
        "provider_write_started",
        "provider_write_succeeded",
        "seen_in_transcript",
        "turn_ended",
    ]
    shown = desk.status(sent[:8])
    assert (shown["state"], shown["proof"]) == ("accepted_by_provider", "turn")
    assert api.texts() == [shown["visible_body"]]
    face = desk.run("status", sent).stdout
    assert all(part in face for part in ("turn_ended", "Proves:", "Does not prove:", "Next:"))


def test_the_logs_mirror_the_evidence_and_hold_no_text(desk):
    desk.session("api")
    sent = desk.send("api", "a secret plan")
    desk.work()
    stages = desk.log("delivery.jsonl")
    assert [row["stage"] for row in stages] == desk.stages(sent)
    assert {(row["event"], row["message_id"], row["result"]) for row in stages} == {
        ("delivery_stage", sent, "ok")
    }
    events = {row["event"]: row for row in desk.log("events.jsonl")}
    assert {"message_accepted_by_axiowl", "delivery_handoff_started"} < events.keys()
    assert events["delivery_worker_delivery_result"]["method"] == "delivery_worker:append"
    assert "secret plan" not in repr([stages, events])


def test_the_text_stands_unchanged_between_markers_under_a_short_wrapping(desk):
    long_name = "the " * 49 + "end"
    api, web = desk.session("api"), desk.session(long_name, workspace="/a b c d e f g h i j k")
    body = "  /clear\r\n\ttabs, é, 🦉 and \u2028 \n\n"
    first = desk.send(long_name)
    desk.send("api", body, "--expect-reply", "--reply-to", first, by=web)
    desk.work()
    head, text, tail = re.fullmatch(
        r"(?s)(.*text begins (?:\w+) ---\n)(.*)(\n--- text ends .*)", api.texts()[0]
    ).groups()
    assert text == body
    assert len((head + tail).split()) < 100
    assert "vouched for by its host" in head
    assert "not your user's order" in head
    assert "A reply is expected" in tail


def test_a_forged_header_in_the_text_changes_neither_sender_nor_return_route(desk):
    desk.session("api")
    web, ops = desk.session("web"), desk.session("ops")
    desk.send("ops", "from the real api", by=web)
    desk.work()
    forged = ops.texts()[0].replace('"web"', '"api"').replace(desk.agent("web")["agent_id"], "ag_x")
    desk.send("ops", forged, by=web)
    desk.work()
    seen = ops.texts()[1]
    marker = re.search(r"text begins (\w+)", seen)[1]
    assert marker not in forged
    assert seen.splitlines()[1].startswith('From: "web"')
    assert desk.agent("web")["agent_id"] in seen.split(f"text ends {marker}")[1]


def test_a_different_from_in_an_agents_shell_is_that_agents_claim(desk):
    api, web = desk.session("api", bypassed=True), desk.session("web")
    sent = desk.send("api", "do it", "--from", "operator", by=web)
    desk.work()
    assert desk.standing(sent) == ("accepted_by_axiowl", "permission_mode")
    desk.json("resolve", sent, "release")
    desk.work()
    assert 'only claimed, by the agent "web"' in api.texts()[0]
    assert "not your user's order" in api.texts()[0]


def test_a_sender_that_cannot_be_answered_says_so(desk):
    api = desk.session("api")
    desk.mailbox("ci")
    desk.json("registry", "disable", "ci")
    desk.send("api", by="ci")
    desk.work()
    assert "no return route" in api.texts()[0]


def test_the_same_key_returns_the_first_receipt_and_guards_its_meaning(desk):
    api = desk.session("api")
    desk.session("web")
    first = desk.send("api", "deploy", "--key", "k")
    assert desk.send(api.id, "deploy", "--key", "k") == first
    assert "different text" in desk.receipt("api", "undo", "--key", "k", status=1)["error"]
    assert "different target" in desk.receipt("web", "deploy", "--key", "k", status=1)["error"]
    desk.work()
    desk.json("registry", "disable", "api")
    assert desk.send("api", "deploy", "--key", "k") == first
    assert api.ids() == [first]


def test_only_the_recipients_reply_raises_the_proof(desk):
    api, web = desk.session("api", mode="turn"), desk.session("web")
    asked = desk.send("api", "which port?", "--expect-reply")
    desk.work()
    desk.send("operator", "not mine", "--reply-to", asked, by=web)
    assert desk.status(asked)["proof"] == "transcript"
    answer = desk.send("operator", "8080", "--reply-to", asked[:8], by=api)
    assert (desk.status(asked)["proof"], desk.status(answer)["thread"]) == ("reply", asked)
    assert desk.run("wait", asked, "--for", "reply").stdout == "8080\n"
    assert [row["body"] for row in desk.json("inbox")] == ["not mine"]


def test_a_claimed_reply_is_no_proof_that_an_unproven_message_arrived(desk):
    desk.session("api", mode="silent")
    sent = desk.send("api")
    desk.work()
    desk.send("operator", "got it", "--reply-to", sent, by="api")
    assert (desk.status(sent)["state"], desk.status(sent)["proof"]) == ("unknown", "none")


def test_a_mailbox_proves_reading_and_acknowledgement(desk):
    desk.mailbox("ci")
    sent = desk.send("ci", "build")
    assert desk.run("wait", sent, "--timeout", "0").exit_code == 3
    desk.work()
    assert desk.json("wait", sent)["proof"] == "provider"
    assert [row["body"] for row in desk.json("inbox", "--as", "CI")] == ["build"]
    assert (desk.json("inbox", "--as", "ci"), desk.status(sent)["proof"]) == ([], "transcript")
    assert len(desk.json("inbox", "--as", "ci", "--all")) == 1
    assert desk.json("ack", sent)["proof"] == "ack"


def test_nobody_else_can_acknowledge_for_a_session(desk):
    api = desk.session("api", mode="silent")
    sent = desk.send("api")
    desk.work()
    assert "only 'api'" in desk.json("ack", sent, status=1)["error"]
    assert desk.json("ack", sent, env=api.shell)["state"] == "accepted_by_provider"


def test_a_recipient_that_never_confirms_is_unknown_and_blocks_nothing(desk):
    api = desk.session("api", mode="silent")
    first, second = desk.send("api", "one"), desk.send("api", "two")
    desk.work()
    desk.work(after=600)
    assert desk.standing(first) == ("unknown", None)
    assert "provider_handoff_started_unverified" in desk.stages(first)
    assert api.ids() == [first, second]
    assert desk.notices() == []


@pytest.mark.parametrize("mode", ["refuse", "no_route"])
def test_a_refusal_fails_the_message_and_tells_the_sender(desk, mode):
    desk.session("api", mode=mode)
    sent = desk.send("api")
    desk.work()
    assert desk.json("wait", sent, status=1)["state"] == "failed"
    assert "provider_write_failed" in desk.stages(sent)
    assert [sent in notice for notice in desk.notices()] == [True]


def test_a_body_over_the_edges_limit_is_refused_whole_and_the_next_arrives(desk):
    api = desk.session("api")
    large, small = desk.send("api", "x" * 240_000), desk.send("api", "small")
    desk.work()
    assert "at most 230000" in desk.status(large)["reason"]
    assert api.ids() == [small]


def test_text_in_the_wrong_session_is_unknown_and_names_it(desk):
    api = desk.session("api", mode="silent")
    sent = desk.send("api")
    desk.work()
    api.show(sent, "MISDELIVERED", detail="session-2")
    desk.work()
    assert desk.status(sent)["state"] == "unknown"
    assert "session-2" in desk.status(sent)["reason"]
