"""Tab in the real shells, set up as docs/platforms.md says."""

import json
import re

import pytest

from tests.rig import Tmux, programs

pytestmark = pytest.mark.harness

# Each shell's options, and the lines that make it a plain one with a known prompt.
SHELLS = {
    programs.BASH: (("--norc", "--noprofile"), "PS1='ready> '"),
    programs.ZSH: (("--no-rcs",), "PS1='ready> '; autoload -U compinit; compinit -u -D"),
    programs.FISH: (("--no-config",), "function fish_prompt; printf 'ready> '; end"),
}
ODD = 'odd $(touch made) `id` * it\'s "q" \\ !x'
NAMES = {
    "revi": "reviewer",
    "api": "api team, two",
    "Grü": "Grüße",
    "odd": ODD,
    "'ap": "api team, two",
    '"od': ODD,
    "'od": ODD,
}


def documented_line(shell):
    page = (programs.REPOSITORY / "docs" / "platforms.md").read_text(encoding="utf-8")
    return re.search(rf"`([^`]*_AXIOWL_COMPLETE={shell}_source[^`]*)`", page)[1].replace(r"\|", "|")


@pytest.mark.parametrize("shell", SHELLS, ids=lambda shell: shell.name)
def test_tab_completes_commands_options_and_any_name_as_one_plain_word(sandbox, shell):
    sandbox.provide(shell)
    for name in set(NAMES.values()):
        sandbox.json("registry", "add-agent", "--name", name, "--provider", "mailbox")
    (sandbox.workspace / "odd one").touch()
    options, preparation = SHELLS[shell]
    pane = Tmux(sandbox).open(shell.name, *options)

    def enter(line, label):
        pane.type(f"{line}; printf 'done-%s\\n' {label}\n")
        pane.wait_for(f"done-{label}\nready>")

    enter(f"{preparation}; {documented_line(shell.name)}", "setting-up")
    for number, (typed, name) in enumerate(NAMES.items()):
        receipt = sandbox.root / f"{number}.json"
        send = "send --from" if number else "sen\t--fro\t"
        enter(f"axiowl {send} operator --body hi --to {typed}\t --json >{receipt}", number)
        assert json.loads(receipt.read_text())["to"] == name, pane.screen()
    assert not (sandbox.workspace / "made").exists()
