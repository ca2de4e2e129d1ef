"""The real programs accept what `install` writes."""

import pytest

from tests.rig.harnesses.claude_code import ClaudeCode
from tests.rig.harnesses.codex import Codex
from tests.rig.harnesses.copilot import Copilot
from tests.rig.harnesses.opencode import OpenCode
from tests.rig.mail import Mail
from tests.setup.homes import findings, write

pytestmark = pytest.mark.harness


@pytest.mark.parametrize(
    ("driver", "name", "servers"),
    [
        (Codex, "codex", ".codex/config.toml"),
        (ClaudeCode, "claude", ".claude.json"),
        (OpenCode, "opencode", ".config/opencode/opencode.json"),
        (Copilot, "copilot", ".copilot/mcp-config.json"),
    ],
)
def test_the_harness_lists_the_server_and_doctor_misses_it_once_removed(
    sandbox, driver, name, servers
):
    sandbox.provide(*driver.programs)
    sandbox.env |= {
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "COPILOT_AUTO_UPDATE": "false",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "npm_config_offline": "true",
    }
    if name == "claude":  # it starts no server in a folder that it does not trust
        trusted = {str(sandbox.workspace): {"hasTrustDialogAccepted": True}}
        write(sandbox.home / servers, {"projects": trusted})
    assert [found["name"] for found in sandbox.json("install", "--yes")["integrations"]] == [name]
    listing = sandbox.run(name, "mcp", "list", check=True).stdout
    assert "axiowl" in listing
    if name in ("claude", "opencode"):  # these two start the server to list it
        assert "connected" in listing.lower()
    assert not sandbox.json("install")["changed"]

    (sandbox.home / servers).write_text("")
    report = sandbox.json("doctor", status=1)
    (problem,) = findings(report, "problem")
    assert "axiowl is missing" in problem and f"`axiowl install {name}`" in problem
    assert any("the one tested" in line for line in findings(report, "ok"))


def test_a_probe_of_a_real_session_reaches_each_level(sandbox, model):
    session = Codex(sandbox, model).start().open()
    report = sandbox.json("doctor", "--probe", session.id)
    reached = [line.split()[1] for line in findings(report, "ok") if line.startswith("proof")]
    assert reached == ["provider", "transcript", "turn"]
    assert model.count("doctor --probe", session.id) == 1


def test_doctor_names_a_session_that_was_opened_before_the_install(sandbox, model):
    claude = ClaudeCode(sandbox, model).start(install=False)
    earlier = claude.open()
    claude.install()
    claude.open()
    (note,) = (n for n in findings(sandbox.json("doctor"), "note") if "before the install" in n)
    assert Mail(sandbox).agent(earlier)["agent_id"] in note
