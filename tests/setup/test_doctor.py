"""`doctor`, through the real command line."""

import os
import subprocess
import sys

import pytest

from axiowl import paths
from axiowl.registry import nodes
from axiowl.setup.doctor import state
from axiowl.setup.doctor.report import examine
from axiowl.store import database
from axiowl.store.database import transaction
from axiowl.system import locks
from tests.rig import eventually
from tests.rig.mail import Mail
from tests.setup.homes import findings, read, write


def problems(sandbox):
    return findings(sandbox.json("doctor", status=1), "problem")


def test_a_harness_with_no_install_is_a_problem_unless_it_was_left_out(sandbox):
    assert any("no harness" in note for note in findings(sandbox.json("doctor"), "note"))
    (sandbox.home / ".claude").mkdir()
    (problem,) = problems(sandbox)
    assert "`axiowl install claude`" in problem

    sandbox.json("install", "cursor", "--yes")
    report = sandbox.json("doctor")
    notes = "\n".join(findings(report, "note"))
    assert "`axiowl install claude`" in notes
    assert "the editor and `cursor-agent`: tested only against a stand-in" in notes
    assert any("starts and answers" in line for line in findings(report, "ok"))
    assert all(found["fix"] for found in report["findings"] if found["severity"] != "ok")


def test_a_withdrawn_approval_is_a_note_and_a_broken_file_a_problem(sandbox):
    sandbox.json("install", "claude", "--yes")
    write(sandbox.home / ".claude/settings.json", {})
    write(sandbox.home / ".claude.json", "{oops")
    report = sandbox.json("doctor", status=1)
    (problem,) = findings(report, "problem")
    assert problem.startswith(f"~{os.sep}.claude.json") and "line 1" in problem
    assert any("not pre-approved" in note for note in findings(report, "note"))


@pytest.mark.parametrize("command", [["gone"], [sys.executable, "-c", "print('hello')"]])
def test_a_recorded_command_that_does_not_answer_is_a_problem(sandbox, command):
    sandbox.json("install", "claude", "--yes")
    record = sandbox.state / "installed/claude.json"
    write(record, read(record) | {"mcp_command": command})
    (problem,) = problems(sandbox)
    assert "does not answer" in problem and "`axiowl install claude`" in problem


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [("config.toml", "max_hops = 'many'", "max_hops"), ("axiowl.db", "junk" * 500, "damaged")],
)
def test_a_broken_state_file_is_one_finding_and_the_other_checks_run(sandbox, name, content, said):
    sandbox.json("install", "claude", "--yes")
    for stale in sandbox.state.glob("axiowl.db*"):
        stale.unlink()
    write(sandbox.state / name, content)
    report = sandbox.json("doctor", status=1)
    (problem,) = findings(report, "problem")
    assert name in problem and said in problem
    assert any("integration is in place" in line for line in findings(report, "ok"))


def test_damage_deep_in_a_large_database_is_found_after_all_else_is_said(sandbox, monkeypatch):
    monkeypatch.setattr(state, "_LARGE", 0)
    root_page = database.execute("SELECT rootpage FROM sqlite_master WHERE name = 'text'")
    offset = (root_page.fetchone()[0] - 1) * database.execute("PRAGMA page_size").fetchone()[0]
    database.close()
    with paths.database().open("r+b") as file:
        file.seek(offset)
        file.write(b"junk")
    *others, warning, damage = examine()
    database.close()
    assert "problem" not in {finding["severity"] for finding in others}
    assert "takes a while" in warning["what"]
    assert "damaged" in damage["what"] + damage["fix"]


def test_it_names_the_running_parts_that_are_stale(sandbox):
    sandbox.spawn("axiowl", "mcp", stdin=subprocess.PIPE)
    run = sandbox.state / "run"
    eventually(lambda: any(map(locks.is_held, run.glob("mcp-*.lock"))), "the server's lock")
    # Stand-ins for older parts: their locks and notes, held by this process.
    held = [locks.try_acquire(run / n) for n in ("mcp-77-0.0.1.lock", "worker.lock", "ui.lock")]
    write(run / "mcp-78-0.0.1.lock", "")
    for note in ("worker.json", "ui.json"):
        write(run / note, {"pid": os.getpid(), "version": "0.0.1", "url": "http://x/?t=s3cret"})
    try:
        report = sandbox.json("doctor")
    finally:
        for fd in held:
            os.close(fd)
    stale = [note.split(" (")[0] for note in findings(report, "note") if "is stale" in note]
    assert stale == ["the worker", "the page", "an MCP server"]
    assert any(line.startswith("1 MCP server") for line in findings(report, "ok"))
    assert "s3cret" not in str(report)


def test_stuck_mail_comes_with_a_command_that_frees_it_and_gives_nothing_away(sandbox):
    sandbox.env["AXIOWL_HOME"] = str(sandbox.home / "state")
    sandbox.json("registry", "add-agent", "--name", "Secret plan", "--provider", "mailbox")
    sandbox.json("policy", "Secret plan", "hold")
    for body in ("private one", "private two"):
        Mail(sandbox).send("Secret plan", body)

    shown = sandbox.axiowl("doctor")
    assert shown.returncode == 1
    for hidden in ("Secret", "private", str(sandbox.home)):
        assert hidden not in shown.stdout + shown.stderr
    (problem,) = (line for line in problems(sandbox) if "policy_hold" in line)
    sandbox.run(*problem.split("`")[1].split(), check=True)
    eventually(lambda: sandbox.json("doctor", status=None)["ok"], "a clean report")


def test_nodes_that_failed_or_run_another_version_are_named_without_their_hosts(sandbox):
    with transaction():
        nodes.save("lab", last_error="me@lab.example: Permission denied")
        nodes.save("old", version="0.0.1")
    report = sandbox.json("doctor", status=1)
    (problem,) = findings(report, "problem")
    assert "`axiowl node verify --id lab`" in problem and "lab.example" not in str(report)
    assert any("old last ran AxiOwl 0.0.1" in note for note in findings(report, "note"))


def test_a_probe_reports_the_levels_reached_and_takes_the_reply(sandbox):
    sandbox.json("registry", "add-agent", "--name", "box", "--provider", "mailbox")
    probing = sandbox.spawn("axiowl", "doctor", "--probe", "box", stdout=subprocess.PIPE)
    (probe,) = eventually(lambda: Mail(sandbox).history("--state", "accepted_by_provider"), "it")
    Mail(sandbox).send("operator", "ok", "--reply-to", probe["message_id"], sender="box")
    shown = probing.communicate(timeout=120)[0].decode()
    assert probing.returncode == 0, shown
    assert "proof provider" in shown and "proof reply" in shown and "proof turn" not in shown
    assert sandbox.json("inbox") == []


def test_a_probe_that_cannot_go_says_why_and_is_withdrawn(sandbox):
    box = sandbox.json("registry", "add-agent", "--name", "box", "--provider", "mailbox")
    sandbox.json("policy", "box", "hold")
    report = sandbox.json("doctor", "--probe", "box", "--timeout", "0", status=1)
    assert "policy_hold" in findings(report, "note")[0]
    (probe,) = (row for row in Mail(sandbox).history() if row["to_id"] == box["agent_id"])
    assert probe["state"] == "failed"
    assert "box" in sandbox.json("doctor", "--probe", "boxx", status=1)["next_step"]
