"""The real worker process, with real senders."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from axiowl.system import worker
from tests.core.folder_harness import FolderSession
from tests.rig import eventually, processes


def send(box, to, body="hello", *options, **how):
    return box.json("send", "--to", to, "--from", "operator", "--body", body, *options, **how)[
        "message_id"
    ]


def workers(box):
    return [process for process in box.processes() if worker.MODULE in process.cmdline()]


def the_worker(box):
    return psutil.Process(box.json("worker", "start")["pid"])


def test_eight_senders_racing_on_an_empty_state_root_start_one_worker_and_lose_nothing(box):
    command = ("axiowl", "send", "--to", "operator", "--from", "operator", "--json", "--wait")
    senders = [box.spawn(*command, "--body", str(n), stdout=subprocess.PIPE) for n in range(8)]
    receipts = [json.loads(sender.communicate()[0]) for sender in senders]
    assert {receipt["state"] for receipt in receipts} == {"accepted_by_provider"}
    assert sorted(row["body"] for row in box.json("inbox")) == list("01234567")
    eventually(lambda: len(workers(box)) == 1, "one worker")


@pytest.mark.parametrize(
    ("point", "state", "copies"),
    [
        ("route", "accepted_by_provider", 1),
        ("before_write", "unknown", 0),
        ("after_write", "accepted_by_provider", 1),
    ],
)
def test_killing_the_worker_never_doubles_a_message_or_leaves_it_unexplained(
    box, point, state, copies
):
    api = FolderSession(box.home, "api")
    with api.paused_at(point) as reached:
        first = send(box, "api", "one")
        second = send(box, "api", "two")
        reached()
        processes.kill([the_worker(box)])
        assert box.json("status", first)["waiting"] == "worker_unavailable"
    rivals = [box.spawn("axiowl", "worker", "run") for _ in range(2)]
    eventually(lambda: box.json("status", first)["state"] == state, f"the state {state}")
    if state == "unknown":
        assert box.json("status", second)["waiting"] == "behind_uncertain_handoff"
        box.json("resolve", first, "abandon")
    box.json("wait", second, "--for", "turn")
    assert api.ids() == [first] * copies + [second]
    eventually(lambda: [rival.poll() for rival in rivals].count(1) == 1, "one rival to give way")


def test_stuck_recipients_delay_nobody_and_each_line_keeps_its_order(box):
    stuck = [FolderSession(box.home, f"stuck {n}") for n in range(12)]
    healthy = [FolderSession(box.home, f"healthy {n}") for n in range(3)]
    for session in stuck:
        (session.folder / "pause-before_write").touch()
    script = f"""if True:
        from axiowl.routing.send import Request, send
        for to in {[s.id for s in stuck] + [s.id for s in healthy] * 30}:
            print(to, send(Request(to, "hello", "operator")).message_id)
    """
    sent = [
        line.split()
        for line in box.run(sys.executable, "-c", script, check=True).stdout.splitlines()
    ]
    for session in healthy:
        expected = [message_id for to, message_id in sent if to == session.id]
        eventually(lambda s=session: len(s.ids()) >= 30, "thirty messages")
        assert session.ids() == expected
    assert not any(session.ids() for session in stuck)


def test_a_write_that_outlasts_its_deadline_is_unknown_until_it_reports(box):
    box.state.mkdir()
    (box.state / "config.toml").write_text('write_timeout = "0.2s"')
    api = FolderSession(box.home, "api")
    with api.paused_at("before_write"):
        sent = send(box, "api")
        eventually(
            lambda: "write_timeout" in (box.json("status", sent)["reason"] or ""), "the cut-off"
        )
    assert box.json("wait", sent, "--for", "turn")["state"] == "accepted_by_provider"
    assert api.ids() == [sent]


def test_a_script_gets_an_agents_answer_and_a_reopened_session_its_mail(box):
    api = FolderSession(box.home, "api", condition="closed", mode="turn")
    command = (
        "axiowl",
        "send",
        "--to",
        "api",
        "--from",
        "operator",
        "--body",
        "port?",
        "--wait",
        "reply",
    )
    asking = box.spawn(*command, stdout=subprocess.PIPE)
    eventually(
        lambda: [row["waiting"] for row in box.json("list", "messages")] == ["session_closed"],
        "it to wait",
    )
    api.set(condition="idle")
    (asked,) = eventually(api.ids, "the question")
    box.json("send", "--to", "operator", "--body", "8080", "--reply-to", asked, env=api.shell)
    assert (asking.communicate()[0].strip(), asking.returncode) == (b"8080", 0)


def test_the_worker_keeps_nothing_of_its_starter(box):
    api = FolderSession(box.home, "api")
    box.json("send", "--to", "operator", "--body", "hi", "--wait", env=api.shell)  # its pipes close
    running = the_worker(box)
    assert "FOLDER_SESSION" not in running.environ()
    assert not running.cwd().startswith(str(box.workspace))
    assert psutil.Process() not in running.parents()


def test_stop_and_start_leave_waiting_mail_with_a_reason(box):
    api = FolderSession(box.home, "api", condition="closed")
    sent = send(box, "api")
    assert box.json("worker", "stop") == box.json("worker", "status") == {"running": False}
    assert box.json("status")["needs_owner"][0]["commands"] == {"start": "axiowl worker start"}
    api.set(condition="idle")
    assert box.json("wait", sent)["state"] == "accepted_by_provider"


def test_an_unreadable_task_is_logged_and_its_mail_still_goes(box):
    api = FolderSession(box.home, "api", condition="closed")
    sent = send(box, "api")
    box.json("worker", "stop")
    with closing(sqlite3.connect(box.state / "axiowl.db")) as db, db:
        db.execute("INSERT INTO task (data) VALUES (x'ff')")
    api.set(condition="idle")
    box.json("wait", sent)
    assert "delivery_worker_request_parse_failed" in (box.state / "logs/events.jsonl").read_text()


@pytest.mark.posix
def test_the_worker_leaves_when_its_state_root_is_deleted(box):
    running = the_worker(box)
    shutil.rmtree(box.state)
    eventually(lambda: not processes.is_alive(running), "the worker to leave")
    assert not box.state.exists()


def test_a_send_succeeds_when_the_worker_cannot_start(box):
    (box.state / "logs" / "worker.log").mkdir(parents=True)
    receipt = box.json("send", "--to", "operator", "--from", "operator", "--body", "hi")
    assert (receipt["state"], receipt["waiting"]) == ("accepted_by_axiowl", "worker_unavailable")
    assert (
        box.json("status", receipt["message_id"])["stages"][-1]["stage"]
        == "delivery_worker_handoff_failed"
    )


def test_send_and_status_import_nothing_heavy(sandbox):
    def imported(*args):
        done = sandbox.axiowl(*args, "--json", env={"PYTHONPROFILEIMPORTTIME": "1"}, check=True)
        return json.loads(done.stdout), {
            line.split("|")[-1].strip() for line in done.stderr.splitlines()
        }

    sandbox.json("worker", "start")
    receipt, by_send = imported("send", "--to", "operator", "--from", "operator", "--body", "hi")
    modules = by_send | imported("status", receipt["message_id"])[1]
    assert "peewee" in modules
    assert not modules & {"pydantic", "rich", "mcp", "psutil", "axiowl.providers.codex"}


def test_resumes_that_are_prepared_at_once_still_respect_their_limit(box):
    box.state.mkdir()
    (box.state / "config.toml").write_text("max_unattended_turns = 1")
    one, two = (FolderSession(box.home, name, condition="closed", mode="turn") for name in "ab")
    with one.paused_at("route") as reached_one, two.paused_at("route") as reached_two:
        send(box, "a", "go", "--resume"), send(box, "b", "go", "--resume")
        reached_one(), reached_two()

    def reasons():
        return [row["reason"] or row["state"] for row in box.json("list", "messages")]

    expected = {"accepted_by_provider", "1 unattended turns are running (max_unattended_turns)"}
    eventually(lambda: set(reasons()) == expected, "one to wait", explain=reasons)
    assert len(one.ids() + two.ids()) == 1


def test_mail_behind_a_slow_write_says_why_it_waits(box):
    with FolderSession(box.home, "api").paused_at("before_write"):
        send(box, "api")
        behind = send(box, "api")
        eventually(lambda: "slow" in (box.json("status", behind)["reason"] or ""), "a reason")


@pytest.mark.posix
def test_a_worker_that_could_not_write_its_note_at_first_still_makes_itself_known(box):
    """A folder in the note's place stands in for a full disk."""
    box.json("registry", "add-agent", "--name", "first", "--provider", "mailbox")  # the database
    lock, note = worker.take_lock(), box.state / "run" / worker.NOTE
    note.mkdir()
    started = box.spawn(sys.executable, "-m", worker.MODULE, lock, pass_fds=[lock])
    os.close(lock)
    for _ in range(2):  # by the second, it is past its start
        box.json("send", "--to", "operator", "--from", "operator", "--body", "hi", "--wait")
    note.rmdir()
    assert eventually(lambda: worker.describe().get("pid"), "its note") == started.pid
