"""Tab in a real bash, set up as docs/platforms.md says."""

import json

import pytest

from tests.rig import Tmux

pytestmark = pytest.mark.harness

SET_UP = 'eval "$(_AXIOWL_COMPLETE=bash_source axiowl)"'
NAMES = {
    "revi": "reviewer",
    "api": "api team, two",
    "Grü": "Grüße",
    "odd": 'odd $(touch made) `id` * it\'s "q" \\ !x',
    "'ap": "api team, two",
    '"od': 'odd $(touch made) `id` * it\'s "q" \\ !x',
    "'od": 'odd $(touch made) `id` * it\'s "q" \\ !x',
}


def test_tab_completes_commands_options_and_any_name_as_one_plain_word(sandbox):
    for name in set(NAMES.values()):
        sandbox.json("registry", "add-agent", "--name", name, "--provider", "mailbox")
    (sandbox.workspace / "odd one").touch()
    bash = Tmux(sandbox).open("bash", "--norc", "--noprofile", env={"PS1": "ready> "})
    bash.wait_for("ready>")
    bash.type(f"{SET_UP}; echo set-$((1))\n")
    bash.wait_for("set-1")

    for number, (typed, name) in enumerate(NAMES.items()):
        receipt = sandbox.root / f"{number}.json"
        line = (
            "sen\t--fro\t operator --body hi" if number == 0 else "send --from operator --body hi"
        )
        bash.type(f"axiowl {line} --to {typed}\t --json >{receipt}; echo sent-$(({number}))\n")
        bash.wait_for(f"sent-{number}")
        assert json.loads(receipt.read_text())["to"] == name, bash.screen()
    assert not (sandbox.workspace / "made").exists()
