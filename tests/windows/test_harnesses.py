"""The real harnesses for Windows, against the scripted model."""

import json
import re

import pytest

from tests.rig import PATIENCE, Call, Say, eventually, unique
from tests.rig.harness import write_json
from tests.rig.mail import Mail, reply, writes
from tests.windows.harnesses import ClaudeCode, Codex, Copilot, OpenCode

PATIENTLY = ("--timeout", PATIENCE)
TEXT = '/clear "%PATH%" & Grüße 日本語 🦉\n' * 2000 + "END"


@pytest.mark.parametrize("driver", [ClaudeCode, Codex, Copilot, OpenCode])
def test_a_session_is_found_woken_answers_and_is_resumed_after_a_kill(sandbox, model, driver):
    harness, mail = driver(sandbox, model).start(), Mail(sandbox)
    session = harness.open()
    (row,) = eventually(lambda: sandbox.json("list", "agents", "--here"), "it to be found")
    assert row["provider_session_id"] == session.id

    status = mail.send(session.id, TEXT, "--wait", "turn", *PATIENTLY)
    assert (status["state"], writes(status)) == ("accepted_by_provider", 1)
    assert model.count(TEXT) == model.count(TEXT, session.id) == 1

    if harness.has_tools:
        harness.wait_for_tools(session)
        model.on("Do they pass?", reply("All pass."), Say())
        answered = mail.send(session.id, "Do they pass?", "--wait", "reply", *PATIENTLY)
        assert answered["reply"]["body"] == "All pass."

    harness.kill(session)
    mail.send(session.id, text := unique(), "--resume", "--wait", "turn", *PATIENTLY)
    assert model.count(text) == model.count(text, session.id) == 1


def test_claude_codes_key_takes_nothing_past_the_hold_of_a_session_that_bypasses(sandbox, model):
    claude, mail = ClaudeCode(sandbox, model).start(install=False), Mail(sandbox)
    write_json(claude.home / "settings.json", {"skipDangerousModePermissionPrompt": True})
    receipt = mail.send(claude.open("--dangerously-skip-permissions").id, text := unique())
    mail.wait_until(receipt, lambda status: status["waiting"] == "provider_hold", "the hold")
    assert model.count(text) == 0

    secrets = [json.loads(key.read_bytes())["peerToken"] for key in claude.home.glob("*/*.key")]
    stored = b"".join(file.read_bytes() for file in sandbox.state.glob("logs/*"))
    assert [secret.encode() in stored for secret in secrets] == [False, False]  # its and ours


def test_claude_codes_own_reply_comes_back_through_a_pipe(sandbox, model):
    def answer(request):
        address = re.search(r'<cross-session-message from="([^"]+)"', request.text)[1]
        return Call("SendMessage", {"to": address, "message": "All pass.", "summary": "tests"})

    session = ClaudeCode(sandbox, model).start(install=False).open()
    rule = model.on("Do they pass?", answer, Say())
    Mail(sandbox).send(session.id, "Do they pass?")
    assert json.loads(rule.result())["success"]
    assert [row["body"] for row in eventually(lambda: sandbox.json("inbox"))] == ["All pass."]
