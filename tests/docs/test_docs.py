"""The manual stays true: its commands run, its reference is current, its links lead somewhere."""

import re
import shlex
from dataclasses import fields

import pytest

from axiowl.mcp.tools import TOOLS
from axiowl.model import Condition, Proof, State, Waiting
from axiowl.providers.table import PROVIDERS
from axiowl.settings import Settings
from tests.docs import reference
from tests.packaging.building import copy_tracked
from tests.rig import Say, Tool, eventually, programs, unique
from tests.rig.harnesses.claude_code import ClaudeCode
from tests.rig.harnesses.codex import Codex
from tests.rig.mail import reply

ROOT = programs.REPOSITORY
README = (ROOT / "README.md").read_text(encoding="utf-8")
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_the_command_reference_is_current():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.render()


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("settings", [field.name for field in fields(Settings)]),
        ("concepts", [*Condition, *State, *Proof, *TOOLS]),
        ("waiting", list(Waiting)),
        ("providers", list(PROVIDERS)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_public_name_is_explained(page, names):
    text = (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")
    assert [name for name in names if f"`{name}`" not in text] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:|path\))([^)]+)\)", page.read_text(encoding="utf-8")):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@pytest.mark.network
@pytest.mark.timeout(900)
def test_make_hello_sets_itself_up_in_a_fresh_copy(sandbox):
    copy_tracked(sandbox.workspace)
    printed = programs.run_package_client("make", "-C", sandbox.workspace, "hello")
    assert "make hello" in README
    assert "seen_in_transcript" in printed


@pytest.mark.harness
def test_the_readmes_two_agents_talk(sandbox, model):
    claude, codex = (kind(sandbox, model).start(install=False) for kind in (ClaudeCode, Codex))
    install, *commands = re.findall(r"^axiowl (.*)", README, re.MULTILINE)
    sandbox.axiowl(*shlex.split(install), "--yes", check=True)
    asker, api = claude.open(), codex.open()
    claude.wait_for_tools(asker)
    codex.wait_for_tools(api)
    printed = ""
    for command in commands:
        if "CODEX_NAME" in command:
            command = command.replace(
                "CODEX_NAME", shlex.quote(re.search(r"(?m)^(.*?) +codex_cli", printed)[1])
            )
        if "MESSAGE_ID" in command:
            command = command.replace(
                "MESSAGE_ID", sent := re.search(r"Message ID: (\S+)", printed)[1]
            )
            sandbox.json("wait", sent, "--for", "turn")
        printed = sandbox.axiowl(*shlex.split(command), check=True).stdout
    sample = re.search(r"(?s)```text\n(.*?)```", README)[1]
    assert re.findall(r" ok +(\w+)", printed) == re.findall(r" ok +(\w+)", sample)
    assert printed.splitlines()[-4:] == sample.splitlines()[-4:]

    question, answer = unique("question"), unique("answer")
    model.on(question, reply(answer), Say("Told it."), session=api.id)
    claude.run_turn(asker, Tool("axiowl_send_message", to="api", body=question))
    eventually(lambda: model.count(answer, asker.id) == 1, "the answer to wake Claude Code")


def test_no_commands_summary_is_cut_short_on_a_narrow_terminal(sandbox):
    for group in ((), ("list",), ("node",), ("registry",), ("worker",)):
        listed = sandbox.axiowl(*group, "--help").stdout.partition("Commands:")[2]
        assert listed
        assert "..." not in listed
