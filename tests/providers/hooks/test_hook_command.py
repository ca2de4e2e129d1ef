"""The hook command, run as a harness runs it."""

import json
import sys

import pytest

from axiowl.providers.antigravity.hook import MAX_CONTINUATIONS
from axiowl.providers.integration import Site
from axiowl.providers.plumbing.hook_command import failures, hook_argv, hook_command
from tests.rig import eventually
from tests.rig.mail import Mail, writes

pytestmark = pytest.mark.posix

ID = "0f0e0d0c-0000-4000-8000-000000000001"
CURSOR_STOP = {"conversation_id": ID, "status": "completed", "loop_count": 0}
AGY_STOP = {
    "conversationId": ID,
    "artifactDirectoryPath": f"/home/.gemini/antigravity-cli/brain/{ID}",
    "terminationReason": "NO_TOOL_CALL",
    "executionNum": 0,
    "error": "",
}


def site_of(sandbox):
    return Site(sandbox.env, sandbox.state, [], "")


def fire(sandbox, harness, event, payload):
    """What the hook printed. The harness's environment names no state root."""
    stdin = payload if isinstance(payload, bytes) else json.dumps(payload)
    command = hook_command(site_of(sandbox), harness, event)
    done = sandbox.run("sh", "-c", command, stdin=stdin, env={"AXIOWL_HOME": ""}, check=True)
    assert done.stderr == ""
    return json.loads(done.stdout) if done.stdout else None


def waiting_mail(sandbox, provider, text="Look at this 🦉"):
    add = ("registry", "add-agent", "--name", "api", "--provider", provider, "--session", ID)
    sandbox.axiowl(*add, check=True)
    return Mail(sandbox).send("api", text)


@pytest.mark.parametrize("provider", ["cursor", "cursor_cli"])
def test_cursors_stop_hook_prints_a_message_once_and_it_is_unknown(sandbox, provider):
    receipt = waiting_mail(sandbox, provider)
    printed = fire(sandbox, "cursor", "stop", CURSOR_STOP)
    status = Mail(sandbox).status(receipt)
    assert printed == {"followup_message": status["visible_body"]}
    assert (status["state"], status["proof"], writes(status)) == ("unknown", "none", 1)
    assert fire(sandbox, "cursor", "stop", CURSOR_STOP) == {}


def test_cursor_is_given_nothing_after_an_abort_or_an_error_or_in_another_chat(sandbox):
    receipt = waiting_mail(sandbox, "cursor")
    for change in ({"status": "aborted"}, {"status": "error"}, {"conversation_id": "other"}):
        assert fire(sandbox, "cursor", "stop", CURSOR_STOP | change) == {}
    assert writes(Mail(sandbox).status(receipt)) == 0


def test_antigravity_is_given_nothing_after_a_failure_or_at_its_cap(sandbox):
    receipt = waiting_mail(sandbox, "antigravity_cli")
    for change in (
        {"terminationReason": "USER_CANCELED"},
        {"error": "quota"},
        {"executionNum": MAX_CONTINUATIONS},
    ):
        assert fire(sandbox, "antigravity", "Stop", AGY_STOP | change) is None
    assert writes(Mail(sandbox).status(receipt)) == 0
    printed = fire(sandbox, "antigravity", "Stop", AGY_STOP)
    assert printed["decision"] == "continue"
    assert receipt["message_id"] in printed["reason"]


def test_held_mail_is_not_pulled(sandbox):
    waiting_mail(sandbox, "cursor")
    sandbox.axiowl("policy", "api", "hold", check=True)
    assert fire(sandbox, "cursor", "stop", CURSOR_STOP) == {}


def test_a_hook_revives_the_worker_while_any_mail_waits(sandbox):
    waiting_mail(sandbox, "cursor")
    sandbox.axiowl("worker", "stop", check=True)
    fire(sandbox, "cursor", "stop", CURSOR_STOP | {"conversation_id": "other"})
    eventually(lambda: sandbox.json("worker", "status", status=None)["running"], "the worker")


@pytest.mark.parametrize(
    "payload",
    [b"", b"[]", b'{"user_email": "private', {"conversation_id": "../private"}, CURSOR_STOP],
    ids=["empty", "list", "cut-off", "path-as-id", "damaged-database"],
)
def test_a_broken_hook_prints_nothing_exits_0_and_tells_doctor(sandbox, payload):
    sandbox.state.mkdir()
    (sandbox.state / "axiowl.db").write_text("not a database" * 100)
    assert fire(sandbox, "cursor", "stop", payload) is None
    assert "private" not in (sandbox.state / "logs" / "hooks.log").read_text()
    assert failures(site_of(sandbox), "cursor")
    assert not failures(site_of(sandbox), "antigravity")


def test_a_state_root_with_shell_characters_stays_one_argument(sandbox):
    sandbox.state = sandbox.root / "it's $(touch executed) here"
    prompt = {"conversation_id": ID, "prompt": "hello"}
    assert fire(sandbox, "cursor", "beforeSubmitPrompt", prompt) == {"continue": True}
    assert (sandbox.state / "run" / "cursor-prompts" / ID).exists()


@pytest.mark.parametrize(
    ("harness", "event", "payload"),
    [("cursor", "stop", CURSOR_STOP), ("antigravity", "Stop", AGY_STOP)],
)
def test_with_no_mail_it_imports_only_the_standard_library(sandbox, harness, event, payload):
    sandbox.axiowl("list", "agents", check=True)

    def imported(*command):
        env = {"PYTHONPROFILEIMPORTTIME": "1"}
        lines = sandbox.run(*command, stdin=json.dumps(payload), env=env).stderr.splitlines()
        return {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}

    added = imported(*hook_argv(site_of(sandbox), harness, event))
    added -= imported(sys.executable, "-c", "")
    assert "sqlite3" in added
    assert added - sys.stdlib_module_names == {"axiowl"}
