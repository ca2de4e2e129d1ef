"""The real Node for Windows: the bridges' server half, and a shim that npm itself writes."""

import json
import os
import sys
from pathlib import Path

import pytest

from axiowl import paths
from axiowl.providers.edge import Letter, Seen
from axiowl.providers.plumbing import holder
from axiowl.providers.plumbing.bridge import client, installing, roster
from axiowl.providers.plumbing.commands import run_to_end
from axiowl.setup import harnesses
from axiowl.system import programs
from tests.rig import PATIENCE, eventually
from tests.windows.test_text import HOSTILE, TEXT

NPM_SHIM_WRITER = Path(sys.prefix, "node_modules/npm/node_modules/cmd-shim")

BRIDGE = """
require("./bridge.cjs").serve("test", {
  sessions: () => ({ sessions: [] }),
  send: async ({ text }) => ({ outcome: "accepted", mark: { text } }),
});
setInterval(() => {}, 1000);
"""


def test_a_bridge_is_found_and_takes_a_letter_through_its_pipe_until_it_is_killed(sandbox):
    (sandbox.workspace / "bridge.cjs").write_bytes(installing.server_script(harnesses.site()))
    paths.create_state_root()
    host = sandbox.spawn("node", "-e", BRIDGE)
    (bridge,) = eventually(lambda: roster.running("test", PATIENCE), "the bridge")
    assert (bridge.pid, bridge.trouble) == (host.pid, "")
    letter, mark = Letter("id", TEXT * 5000, "operator", "operator"), {}
    with client.route(bridge.address, "session", "test", mark, timeout=PATIENCE) as route:
        assert [report.seen for report in route.write(letter)] == [Seen.ACCEPTED]
    assert mark["text"] == letter.text

    host.kill()
    eventually(lambda: not roster.running("test") and not roster.listed("test"), "it to be swept")


@pytest.fixture
def script(sandbox):
    file = sandbox.directory("bin/node_modules/tool") / "cli.js"
    file.write_text("#!/usr/bin/env node\nconsole.log(JSON.stringify(process.argv.slice(2)))")
    return file


def write_npm_shim(sandbox, target):
    code = "require(process.argv[1])(process.argv[2], process.argv[3])"
    sandbox.run("node", "-e", code, NPM_SHIM_WRITER, target, sandbox.bin / "tool", check=True)
    return programs.find("tool", os.environ)


def test_arguments_go_round_npms_shim_untouched(sandbox, script):
    shim = write_npm_shim(sandbox, script)
    assert shim == str(sandbox.bin / "tool.cmd")
    assert json.loads(run_to_end([shim, *HOSTILE], env=os.environ)) == HOSTILE


def test_a_resumed_turn_behind_a_shim_holds_its_session_and_gets_its_text(sandbox, script):
    script.write_text("#!/usr/bin/env node\nprocess.stdin.pipe(process.stdout)")
    argv = [write_npm_shim(sandbox, script)]
    with holder.resume("test", "session", argv, env=os.environ, cwd=sandbox.workspace) as run:
        assert holder.is_held("test", "session")
        run.send(TEXT, close=True)
    eventually(run.ended)
    assert (run.exit_status(), run.output()) == (0, TEXT)
    assert not holder.is_held("test", "session")


def test_npms_shim_for_a_native_program_is_replaced_by_that(sandbox, script):
    native = script.with_name("tool.exe")
    native.write_bytes(b"MZ")
    shim = write_npm_shim(sandbox, native)
    assert programs.command([shim, *HOSTILE], os.environ) == [str(native), *HOSTILE]


def test_a_shim_in_pnpms_form_is_seen_through(sandbox, script):
    shim = sandbox.bin / "tool.cmd"
    hand_off = r' "%~dp0\node_modules\tool\cli.js" %*'
    node = r'"%~dp0\node.exe"'
    shim.write_text(f"@IF EXIST {node} (\n  {node} {hand_off}\n) ELSE (\n  node {hand_off}\n)\n")
    assert programs.command([str(shim)], os.environ)[1:] == [str(script)]
