"""The real PowerShell 7, in its build for Linux."""

import codecs
import json
import re

import pytest

from axiowl.providers.integration import Site
from axiowl.providers.plumbing.hook_command import powershell_hook_command
from tests.rig import programs
from tests.rig.mail import Mail

pytestmark = pytest.mark.harness


def powershell(sandbox, script, **options):
    sandbox.provide(programs.POWERSHELL)
    command = ("pwsh", "-NoProfile", "-Command", script)
    return sandbox.run(*command, check=True, **options).stdout


def test_the_documented_lines_send_a_file_that_notepad_saved(sandbox):
    page = (programs.REPOSITORY / "docs" / "platforms.md").read_text(encoding="utf-8")
    text = "Grüße 日本語 🦉\r\n$HOME `n\r\n"
    (sandbox.workspace / "note.md").write_bytes(codecs.BOM_UTF8 + text.encode())
    sandbox.json("registry", "add-agent", "--name", "api", "--provider", "mailbox")
    powershell(sandbox, re.search(r"```powershell\n(.*?)```", page, re.DOTALL)[1])
    (sent,) = Mail(sandbox).history()
    assert sent["body"] == f"{text}\n"  # PowerShell ends what it pipes with a line break


def test_a_hook_finds_a_state_root_whose_name_means_something_to_powershell(sandbox):
    sandbox.env["AXIOWL_HOME"] = str(root := sandbox.root / "O'Neil and O’Brien $HOME `n")
    chat = "0f0e0d0c-0000-4000-8000-000000000001"
    sandbox.json(
        "registry", "add-agent", "--name", "api", "--provider", "cursor", "--session", chat
    )
    Mail(sandbox).send("api", "Look at this 🦉")
    command = powershell_hook_command(Site(sandbox.env, root, [], ""), "cursor", "stop")
    stop = json.dumps({"conversation_id": chat, "status": "completed", "loop_count": 0})
    printed = powershell(sandbox, command, stdin=stop, env={"AXIOWL_HOME": ""})
    assert "Look at this 🦉" in json.loads(printed)["followup_message"]
