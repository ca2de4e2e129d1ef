"""`install` and `uninstall`, through the real command line. No harness program is needed."""

import json
import os
import sys
import tomllib
from pathlib import Path

import pytest

from axiowl.providers.integration import PRE_APPROVED_TOOLS, OwnFile, RunOnce
from axiowl.setup import harnesses
from axiowl.setup.applying import Installation
from axiowl.setup.steps import Action
from tests.setup.homes import EVERY_HARNESS, read, snapshot, steps, write

OTHER_HOOKS = """{
    // the formatter's
    "version": 1,
    "hooks": {
        "stop": [
            {"command": "format --all"}, // keep last
        ],
    },
}
"""


def install(sandbox, *args, **options):
    return sandbox.json("install", *args, "--yes", **options)


def test_a_second_install_changes_nothing_and_uninstall_leaves_the_home_empty(sandbox):
    assert install(sandbox, *EVERY_HARNESS)["changed"]
    assert sandbox.json("status")["integrations"] == sorted(EVERY_HARNESS)
    installed = snapshot(sandbox.home)

    assert not install(sandbox)["changed"]
    assert snapshot(sandbox.home) == installed

    assert sandbox.json("uninstall")["changed"]
    assert snapshot(sandbox.home) == {}
    assert sandbox.json("status")["integrations"] == []


def test_it_sets_up_the_harnesses_present_in_the_homes_that_their_variables_name(sandbox):
    assert "no harness" in install(sandbox, status=1)["error"]
    elsewhere = sandbox.directory("codex home")
    report = install(sandbox, env={"CODEX_HOME": str(elsewhere)})

    assert [section["name"] for section in report["integrations"]] == ["codex"]
    assert report["discovery"]["providers"][0]["found"]
    server = tomllib.loads((elsewhere / "config.toml").read_text("utf-8"))["mcp_servers"]["axiowl"]
    assert Path(server["command"]).is_absolute()
    assert server["env"]["AXIOWL_HOME"] == str(sandbox.state)
    assert set(server["tools"]) == set(PRE_APPROVED_TOOLS)
    assert snapshot(sandbox.home) == {}


@pytest.mark.parametrize(("option", "status"), [("--dry-run", 0), ("--accept-bypassed", 1)])
def test_without_a_yes_it_shows_the_changes_and_makes_none(sandbox, option, status):
    done = sandbox.axiowl("install", "claude", option)
    assert done.returncode == status
    assert "mcpServers.axiowl" in done.stdout
    assert ("--yes" in done.stderr) == bool(status)
    assert snapshot(sandbox.home) == {}
    assert not sandbox.state.exists()


@pytest.mark.parametrize("word", ["emacs", "mailbox"])
def test_a_word_that_is_no_harness_is_bad_usage(sandbox, word):
    assert "codex" in install(sandbox, "claude", word, status=2)["next_step"]
    assert snapshot(sandbox.home) == {}


def test_only_its_own_flag_lets_bypassed_sessions_take_mail(sandbox):
    claude, own = sandbox.home / ".claude/settings.json", sandbox.state / "config.toml"
    before = write(own, "# mine\nAccept-Bypassed = false\n").read_bytes()
    assert install(sandbox, "claude")["declined"]
    assert "crossSessionInbound" not in read(claude)
    assert own.read_bytes() == before

    shown = sandbox.axiowl("install", "claude", "--yes", "--accept-bypassed", check=True).stdout
    assert "crossSessionInbound" in shown and "Accept-Bypassed = true" in shown
    assert read(claude)["crossSessionInbound"] == "accept"
    assert own.read_bytes() == before.replace(b"false", b"true")

    assert not install(sandbox, "claude")["changed"]
    sandbox.json("uninstall")
    assert own.read_bytes() == before


def test_a_harness_that_is_set_to_hold_messages_stays_so(sandbox):
    file = write(sandbox.home / ".claude/settings.json", {"crossSessionInbound": "hold"})
    install(sandbox, "claude", "--accept-bypassed")
    assert read(file)["crossSessionInbound"] == "hold"


def test_another_tools_hooks_are_untouched_by_install_doctor_and_uninstall(sandbox):
    file = write(sandbox.home / ".cursor/hooks.json", OTHER_HOOKS)
    report = install(sandbox, "cursor")
    assert '{"command": "format --all"}, // keep last' in file.read_text()
    backup = next(step["backup"] for step in steps(report, "add") if step["where"] == str(file))
    assert Path(backup).read_text() == OTHER_HOOKS
    assert sandbox.json("doctor")["ok"]
    sandbox.json("uninstall")
    assert file.read_text() == OTHER_HOOKS


def test_a_file_that_cannot_be_parsed_is_reported_and_the_others_go_on(sandbox):
    broken = write(sandbox.home / ".claude.json", '{\n"token": "s3cret" oops}')
    (failure,) = steps(install(sandbox, "claude", "codex", status=1), "fail")
    assert failure["where"] == str(broken) and "line 2" in failure["what"]
    assert broken.read_text() == '{\n"token": "s3cret" oops}'
    assert read(sandbox.home / ".claude/settings.json")["permissions"]["allow"]
    assert (sandbox.home / ".codex/config.toml").exists()


def test_uninstall_can_be_finished_once_a_broken_file_is_mended(sandbox):
    install(sandbox, "claude")
    file = sandbox.home / ".claude.json"
    good = file.read_text()
    write(file, good + "oops")
    assert steps(sandbox.json("uninstall", status=1), "fail")
    write(file, good)
    sandbox.json("uninstall")
    assert snapshot(sandbox.home) == {}


@pytest.mark.parametrize("content", ["", "\n", "{ }"])
def test_an_empty_file_counts_as_empty_settings(sandbox, content):
    file = write(sandbox.home / ".claude.json", content)
    install(sandbox, "claude")
    assert "axiowl" in read(file)["mcpServers"]
    sandbox.json("uninstall")
    assert file.read_bytes() == content.encode()


@pytest.mark.posix
def test_symlinks_and_modes_are_kept_and_new_files_are_private(sandbox):
    real, link = (
        write(sandbox.root / "dotfiles/claude.json", "{}"),
        sandbox.home / ".claude.json",
    )
    real.chmod(0o640)
    link.symlink_to(real)
    install(sandbox, "claude")
    assert link.is_symlink() and "axiowl" in read(real)["mcpServers"]
    assert real.stat().st_mode & 0o777 == 0o640
    assert (sandbox.home / ".claude/settings.json").stat().st_mode & 0o777 == 0o600
    assert os.listdir(real.parent) == [real.name]  # noqa: PTH208


@pytest.mark.posix
def test_on_a_terminal_each_question_is_asked_and_the_bypass_one_only_once(sandbox):
    def answer(*lines):
        ours, theirs = os.openpty()
        os.write(ours, "".join(f"{line}\n" for line in lines).encode())
        status = sandbox.spawn("axiowl", "install", "copilot", "claude", stdin=theirs).wait(120)
        os.close(ours), os.close(theirs)
        return status

    assert answer("n") == 1
    assert snapshot(sandbox.home) == {}
    assert answer("y", "n", "n") == 0
    assert (sandbox.home / ".copilot/mcp-config.json").exists()
    assert not (sandbox.home / ".copilot/settings.json").exists()
    assert answer("y", "y", "y") == 0
    assert read(sandbox.home / ".copilot/settings.json")["enabledFeatureFlags"]["EXTENSIONS"]
    assert not (sandbox.state / "config.toml").exists()
    sandbox.json("uninstall")
    assert answer("y", "n", "y") == 0
    assert (sandbox.state / "config.toml").read_text() == "accept_bypassed = true\n"
    assert read(sandbox.home / ".claude/settings.json")["crossSessionInbound"] == "accept"


def test_uninstall_restores_what_was_replaced_and_logs_no_secret(sandbox):
    mine = {"mcpServers": {"axiowl": {"command": "mine", "env": {"TOKEN": "s3cret"}}}}
    allowed = {"permissions": {"allow": ["mcp__axiowl__axiowl_whoami"]}}
    state = write(sandbox.home / ".claude.json", mine)
    settings = write(sandbox.home / ".claude/settings.json", allowed)
    shown = [install(sandbox, "claude")]
    assert read(state)["mcpServers"]["axiowl"]["command"] != "mine"
    shown.append(sandbox.json("uninstall", "claude"))
    assert (read(state), read(settings)) == (mine, allowed)

    log = (sandbox.state / "logs/activation.jsonl").read_text()
    assert [json.loads(line)["event"] for line in log.splitlines()] == ["install", "uninstall"]
    assert "s3cret" not in log + json.dumps(shown)


def test_uninstall_leaves_what_the_user_has_changed_or_come_to_rely_on(sandbox):
    install(sandbox, "cursor")
    servers, hooks = sandbox.home / ".cursor/mcp.json", sandbox.home / ".cursor/hooks.json"
    changed, extended = read(servers), read(hooks)
    changed["mcpServers"]["axiowl"]["args"].append("--as=me")
    extended["hooks"]["stop"].append({"command": "mine"})
    write(servers, changed), write(hooks, extended)

    assert [step["what"] for step in steps(sandbox.json("uninstall"), "leave")] == [
        "mcpServers.axiowl"
    ]
    assert read(servers) == changed
    assert read(hooks) == {"version": 1, "hooks": {"stop": [{"command": "mine"}]}}


@pytest.mark.parametrize("record_moves_too", [True, False])
def test_after_a_move_its_old_entries_are_replaced_not_twinned(sandbox, record_moves_too):
    install(sandbox, "cursor")
    servers, hooks = sandbox.home / ".cursor/mcp.json", sandbox.home / ".cursor/hooks.json"
    moved = sandbox.root / "moved"
    if record_moves_too:
        sandbox.state.rename(moved)
    install(sandbox, "cursor", env={"AXIOWL_HOME": str(moved)})

    assert read(servers)["mcpServers"]["axiowl"]["env"]["AXIOWL_HOME"] == str(moved)
    (hook,) = read(hooks)["hooks"]["stop"]
    assert str(moved) in hook["command"]
    sandbox.json("uninstall", env={"AXIOWL_HOME": str(moved)})
    assert (snapshot(sandbox.home) == {}) == record_moves_too


def test_a_key_that_the_user_added_to_our_entry_survives_the_next_install(sandbox):
    install(sandbox, "claude")
    changed = read(file := sandbox.home / ".claude.json")
    changed["mcpServers"]["axiowl"]["env"]["MINE"] = "1"
    write(file, changed)
    assert not install(sandbox, "claude")["changed"]
    assert read(file) == changed


def test_a_record_from_a_newer_version_is_not_guessed_at(sandbox):
    install(sandbox, "claude")
    write(sandbox.state / "installed/claude.json", {"format": 99})
    before = snapshot(sandbox.home)
    assert "newer" in steps(sandbox.json("uninstall", status=1), "fail")[0]["what"]
    assert snapshot(sandbox.home) == before


def test_an_upgrade_drops_files_no_longer_shipped_and_uninstall_puts_back_the_users(sandbox):
    def installation():
        return Installation("example", harnesses.site(), write=True)

    taken, dropped, edited = (sandbox.home / name for name in ("a.js", "b.js", "c.js"))
    write(taken, "the user's")
    installation().install([OwnFile(file, b"1", "") for file in (taken, dropped, edited)])
    installation().install([OwnFile(file, b"2", "") for file in (taken, edited)])
    assert snapshot(sandbox.home) == {taken: b"2", edited: b"2"}
    write(edited, "changed")
    installation().uninstall()
    assert snapshot(sandbox.home) == {taken: b"the user's", edited: b"changed"}


def test_a_command_is_undone_only_if_it_succeeded(sandbox):
    def python(code):
        return [sys.executable, "-c", f"import os; os.chdir({str(sandbox.home)!r}); {code}"]

    works = RunOnce(python("os.mkdir('x')"), python("os.rmdir('x')"), False, "")
    fails = RunOnce(python("exit('no room')"), python("os.mkdir('undone')"), False, "")
    done = Installation("example", harnesses.site(), write=True).install([fails, works])
    assert [step.action for step in done] == [Action.FAIL, Action.RUN]
    assert "no room" in done[0].what and (sandbox.home / "x").exists()
    Installation("example", harnesses.site(), write=True).uninstall()
    assert snapshot(sandbox.home) == {}
