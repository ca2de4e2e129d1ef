"""What `install` does to Claude Code's inbound policy, which is the user's."""

import json

import pytest

from tests.rig.harness import write_json


@pytest.mark.parametrize(
    ("before", "options", "after"),
    [
        (None, (), None),
        (None, ("--accept-bypassed",), "accept"),
        ("refuse", ("--accept-bypassed",), "refuse"),
    ],
)
def test_only_the_bypass_consent_sets_it_and_only_when_unset(sandbox, before, options, after):
    file = sandbox.home / ".claude" / "settings.json"
    write_json(file, {"crossSessionInbound": before} if before else {})
    sandbox.axiowl("install", "claude", "--yes", *options, check=True)
    assert json.loads(file.read_text()).get("crossSessionInbound") == after
    assert "axiowl" in json.loads((sandbox.home / ".claude.json").read_text())["mcpServers"]
