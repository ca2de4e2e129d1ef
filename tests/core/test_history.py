"""Searching the history, and pruning it."""

import json
import subprocess


def bodies(desk, *filters):
    return [row["body"] for row in desk.json("list", "messages", *filters)]


def test_each_filter_narrows_the_history(desk):
    api = desk.session("api", mode="turn")
    desk.mailbox("ci")
    desk.send("ci", "Old ÉCLAIR 100%")
    desk.work(after=7200)
    asked = desk.send("api", "question", "--expect-reply")
    desk.work()
    answer = desk.send("operator", "answer", "--reply-to", asked, by=api)
    desk.send("nobody", "lost", status=1)
    assert bodies(desk) == ["Old ÉCLAIR 100%", "question", "answer", "lost"]
    assert (
        bodies(desk, "--agent", "api")
        == bodies(desk, "--thread", answer[:8])
        == ["question", "answer"]
    )
    assert bodies(desk, "--since", "1h") == ["question", "answer", "lost"]
    assert bodies(desk, "--state", "failed") == ["lost"]
    for text in ("éclair", "OLD", "%"):
        assert bodies(desk, "--search", text) == ["Old ÉCLAIR 100%"]
    assert bodies(desk, "--search", "' OR 1=1 --") == bodies(desk, "--unanswered") == []
    limited = desk.run("list", "messages", "--limit", "1", "--json")
    assert (len(json.loads(limited.stdout)), "--limit 0" in limited.stderr) == (1, True)


def test_following_prints_each_message_once(sandbox):
    def send(body):
        sandbox.json("send", "--to", "operator", "--from", "operator", "--body", body)

    send("before")
    followers = [
        sandbox.spawn("axiowl", *command, "--follow", "--json", stdout=subprocess.PIPE)
        for command in (
            ("list", "messages"),
            ("list", "messages", "--state", "accepted_by_provider"),
            ("inbox",),
        )
    ]
    for body in ("before", "one", "two"):
        if body != "before":
            send(body)
        assert [json.loads(f.stdout.readline())["body"] for f in followers] == [body] * 3
    assert sandbox.json("inbox") == [], "the follower marks what it prints as read"


def test_prune_deletes_only_what_is_old_and_settled(desk):
    desk.session("shut", condition="closed")
    desk.mailbox("ci")
    read = desk.send("ci", "read")
    desk.json("inbox", "--as", "ci")
    desk.send("ci", "unread")
    desk.send("shut", "waiting", "--ttl", "7d")
    desk.work()
    desk.work(after=3 * 86400)
    desk.send("nobody", "recent", status=1)
    assert desk.json("prune")["messages"] == 0
    assert desk.json("prune", "--older-than", "2d", "--dry-run")["messages"] == 1
    assert len(bodies(desk)) == 4
    assert desk.json("prune", "--older-than", "2d")["messages"] == 1
    assert bodies(desk) == ["unread", "waiting", "recent"]
    assert desk.run("status", read).exit_code == 1


def test_logs_rotate_by_size(desk):
    desk.configure("log_max_bytes = 2000\nlog_backups = 2")
    for _ in range(20):
        desk.send("operator")
    logs = sorted((desk.sandbox.state / "logs").glob("delivery.jsonl.*"))
    assert [path.name for path in logs] == ["delivery.jsonl.1", "delivery.jsonl.2"]
    assert all(2000 < path.stat().st_size < 4000 for path in logs)
