"""Antigravity's sidecar and hooks. The app and its `agentapi` are stand-ins made here."""

import json
import os
import sys
import venv

import pytest

from axiowl.providers.antigravity import agentapi, places
from axiowl.providers.antigravity.integration import AntigravityIntegration
from axiowl.providers.integration import Severity
from axiowl.providers.plumbing import hook_command
from axiowl.providers.plumbing.bridge import roster
from axiowl.setup import harnesses
from axiowl.system.processes import python_module
from tests.rig import PATIENCE, eventually
from tests.rig.mail import Mail, writes
from tests.windows.test_text import HOSTILE, TEXT

ID = "0f0e0d0c-0000-4000-8000-000000000001"

# Python stands in for `language_server.exe`, and so runs the file that is called `agentapi`.
BATCH_FILE = f'@echo off\n"{sys.executable}" agentapi %*\n'
LANGUAGE_SERVER = """
import json, os, sys
match sys.argv[1:]:
    case ["send-message", "--", conversation, text]:
        with open(os.environ["TRANSCRIPT"], "a") as file:
            step = {"source": "SYSTEM", "type": "SYSTEM_MESSAGE", "content": text}
            print(json.dumps(step), file=file)
        print(json.dumps({"response": {"sendMessage": {"recipientId": conversation}}}))
    case ["get-conversation-metadata", conversation]:
        print(json.dumps({"response": {"conversationMetadata": {}}}))
"""
APP = "import subprocess, sys; subprocess.run(sys.argv[1:])"


@pytest.fixture
def data(sandbox):
    return places.data_dir(sandbox.env, places.APP_DATA)


def put(file, text=""):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


@pytest.fixture
def python(sandbox):
    """A virtual environment's launcher, in the home of a user whose name has a space."""
    sandbox.home = sandbox.directory("Ada Lovelace")
    sandbox.state = sandbox.home / "state"
    sandbox.env |= {"USERPROFILE": str(sandbox.home), "AXIOWL_HOME": str(sandbox.state)}
    venv.create(sandbox.home / "venv", system_site_packages=True)
    with sandbox.as_environment():
        yield sandbox.home / "venv" / "Scripts" / "python.exe"


def test_the_sidecar_takes_any_text_round_the_batch_file_and_leaves_with_the_app(
    sandbox, python, data
):
    put(places.database(data, ID))
    transcript = put(places.transcript(data, ID))
    put(data / "bin" / "agentapi.bat", BATCH_FILE)
    put(sandbox.workspace / "agentapi", LANGUAGE_SERVER)
    sandbox.run(python, "-m", "axiowl", "install", "antigravity", "--yes", check=True)
    manifest = json.loads(places.sidecar_manifest(sandbox.env).read_bytes())
    sidecar = (manifest["command"], *manifest["args"])
    app = sandbox.spawn(sys.executable, "-c", APP, *sidecar, env={"TRANSCRIPT": str(transcript)})
    eventually(lambda: roster.running(places.BRIDGE, PATIENCE), "the sidecar")

    mail = Mail(sandbox)
    status = mail.wait_for_proof(mail.send(ID, TEXT + " ".join(HOSTILE)), "transcript")
    assert json.loads(transcript.read_bytes())["content"] == status["visible_body"]
    assert (status["method"].endswith("sidecar"), writes(status)) == (True, 1)

    app.kill()
    eventually(lambda: not roster.listed(places.BRIDGE), "the sidecar to leave")


def test_a_text_too_long_for_a_command_is_refused_with_the_limit(sandbox):
    put(sandbox.bin / "agentapi.bat", BATCH_FILE)
    result = agentapi.send(ID, '"' * 17_000)  # each is escaped
    assert (result["outcome"], "32766" in result["detail"]) == ("refused", True)


def test_a_batch_file_of_another_form_is_never_run(sandbox):
    put(sandbox.bin / "agentapi.bat", f'@echo %* > "{sandbox.root / "ran"}"\n')
    assert "batch file" in agentapi.obstacle(ID)
    assert agentapi.send(ID, "hello")["outcome"] == "refused"
    assert not (sandbox.root / "ran").exists()


def problems():
    found = AntigravityIntegration().findings(harnesses.site())
    return [finding.what for finding in found if finding.severity is Severity.PROBLEM]


def test_the_hook_needs_no_quotes_in_a_home_with_a_space(sandbox, python, monkeypatch):
    monkeypatch.setattr(
        hook_command, "python_module", lambda *words: python_module(*words, python=str(python))
    )
    changes = AntigravityIntegration().changes(harnesses.site())
    (hooks,) = (c.value for c in changes if c.file == places.hooks_file(sandbox.env))
    command = hooks["Stop"][0]["command"]
    assert ('"' in command, problems()) == (False, [])

    stop = json.dumps({"conversationId": ID, "terminationReason": "ERROR"})
    sandbox.run("cmd", "/c", command, stdin=stop, env={"AXIOWL_HOME": ""}, check=True)
    assert [note.name for note in sandbox.state.glob("run/antigravity-*/*")] == [ID]


def test_doctor_names_a_state_root_that_the_hook_cannot_spell(sandbox, monkeypatch):
    monkeypatch.setitem(os.environ, "AXIOWL_HOME", str(sandbox.root / "my state"))
    (problem,) = problems()
    assert "my state" in problem
