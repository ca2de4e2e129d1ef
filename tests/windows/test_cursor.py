"""Cursor's hooks, command and Desktop Bridge. Node scripts stand in for its programs."""

import codecs
import json
import os
import shutil
import subprocess

from axiowl.providers.cursor import launcher, places
from axiowl.providers.cursor.cli import CliEdge
from axiowl.providers.cursor.editor import EditorEdge
from axiowl.providers.cursor.integration import CursorIntegration
from axiowl.providers.edge import CLOSED, Caller, Letter, Seen, Target
from axiowl.providers.plumbing import holder
from axiowl.providers.plumbing.hook_command import hook_argv, powershell_hook_command
from axiowl.setup import harnesses
from tests.providers.cursor.chats import store_chat
from tests.rig import eventually, unique
from tests.rig.harness import write_json
from tests.windows.test_text import HOSTILE, TEXT

LETTER = Letter("id", TEXT + " ".join(HOSTILE), None, "operator")

AGENT = """
const text = require("fs").readFileSync(0, "utf8");
console.log(JSON.stringify({ subtype: "init", session_id: process.argv.at(-1), text }));
"""
DESKTOP_BRIDGE = """
require("http").createServer(async (request, response) => {
  const { threadId, text } = await require("stream/consumers").json(request);
  if (text) require("fs").writeFileSync("received", text);
  response.end(JSON.stringify({ threads: [{ id: "one" }], status: "submitted", threadId }));
}).listen(process.argv[1], () => console.log("listening"));
"""


def test_the_hooks_are_spelt_for_powershell():
    site = harnesses.site()
    (stop,) = (c.value for c in CursorIntegration().changes(site) if c.path == ("hooks", "stop"))
    assert stop["command"] == powershell_hook_command(site, "cursor", "stop")


def test_a_caller_is_known_though_powershell_misread_its_arguments(sandbox):
    """No PowerShell runs here: the payload is garbled as version 5.1 garbles it."""
    arguments = {"to": "web", "body": "Grüße 日本語 🦉"}
    payload = {"conversation_id": "one", "tool_name": "MCP:axiowl_ack", "tool_input": arguments}
    misread = json.dumps(payload, ensure_ascii=False).encode().decode("mbcs")
    hook = hook_argv(harnesses.site(), "cursor", "preToolUse")
    sandbox.run(*hook, stdin=codecs.BOM_UTF8 + misread.encode() + b"\r\n", check=True)
    call = Caller("cursor-vscode", os.environ, {}, "axiowl_ack", arguments)
    assert [EditorEdge().identify(call) for _ in range(2)] == ["one", None]


def add_version(sandbox, name, parts=("node.exe", "index.js")):
    folder = sandbox.directory(f"bin/versions/{name}")
    for part in parts:
        (folder / part).touch()
    return folder


def test_the_newest_whole_version_is_started_in_place_of_the_batch_file(sandbox):
    (batch := sandbox.bin / "cursor-agent.cmd").touch()
    assert launcher.command(CliEdge().home(), "ls") == [str(batch), "ls"]
    for name in ("2026.9.30-ab12", "2026.10.02-ab12", ".2026.12.01-ab12"):
        add_version(sandbox, name)
    add_version(sandbox, "2026.11.01-ab12", parts=["index.js"])
    newest = add_version(sandbox, "2026.10.02-08-15-00-ab12")
    expected = [str(newest / "node.exe"), str(newest / "index.js"), "ls"]
    assert launcher.command(CliEdge().home(), "ls") == expected


def test_a_chat_is_resumed_with_its_text_however_its_directory_was_spelt(sandbox):
    (sandbox.bin / "cursor-agent.cmd").write_text("@exit /b 1\n")
    version = add_version(sandbox, "2026.09.10-ab12", parts=())
    os.link(shutil.which("node"), version / "node.exe")
    (version / "index.js").write_text(AGENT)
    store_chat(sandbox.home / ".cursor", "one", cwd=str(sandbox.workspace).upper())
    edge = CliEdge()
    with edge.route(Target(places.CLI, "one", edge.home()), CLOSED) as route:
        assert [report.seen for report in route.write(LETTER)] == [Seen.UNVERIFIED]
    printed = eventually(holder.Run(route.mark["run"]).output, "the stand-in's answer")
    assert json.loads(printed)["text"] == LETTER.text


def test_the_desktop_bridge_takes_a_letter_through_its_pipe(sandbox):
    pipe = unique(r"\\.\pipe\cursor")
    editor = sandbox.spawn("node", "-e", DESKTOP_BRIDGE, pipe, stdout=subprocess.PIPE)
    editor.stdout.readline()
    descriptor = {"protocolVersion": 1, "pid": editor.pid, "socketPath": pipe, "token": "t"}
    write_json(places.bridge_dir(sandbox.env) / "editor.json", descriptor)
    edge = EditorEdge()
    target = Target(places.EDITOR, "one", edge.home())
    with edge.route(target, edge.look(target)) as route:
        assert [report.seen for report in route.write(LETTER)] == [Seen.ACCEPTED]
    assert (sandbox.workspace / "received").read_bytes().decode() == LETTER.text
