"""VS Code's files, command and pipes. A batch file and Node scripts stand in for it."""

import subprocess

from axiowl import paths
from axiowl.providers.plumbing.bridge import installing
from axiowl.providers.vscode import editions, windows
from axiowl.providers.vscode.agent_host.endpoints import running
from axiowl.providers.vscode.agent_host.link import Link
from axiowl.setup import harnesses
from tests.providers.vscode.chats import request, snapshot, store
from tests.rig import PATIENCE, eventually, unique
from tests.rig.harness import write_json

WINDOW = """
const [chats, folder] = process.argv.slice(1);
require("./bridge.cjs").serve("vscode", {
  sessions: () => ({ sessions: [], chats, folders: [folder] }),
});
setInterval(() => {}, 1000);
"""
# It completes the handshake, and answers the first frame as if that were `initialize`.
AGENT_HOST = """
require("http").createServer().on("upgrade", ({ headers }, socket) => {
  const proof = headers["sec-websocket-key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
  const accept = require("crypto").createHash("sha1").update(proof).digest("base64");
  const upgrade = ["Upgrade: websocket", "Connection: Upgrade", `Sec-WebSocket-Accept: ${accept}`];
  socket.write(["HTTP/1.1 101 Switching Protocols", ...upgrade, "", ""].join("\\r\\n"));
  const reply = Buffer.from(JSON.stringify({ id: 1, result: { protocolVersion: "1.0.0" } }));
  socket.once("data", () => socket.write(Buffer.from([0x81, reply.length, ...reply])));
}).listen(process.argv[1], () => console.log("listening"));
"""


def as_vs_code_spells(path):
    return str(path)[0].lower() + str(path)[1:]


def test_an_open_windows_chat_is_listed_once_in_its_workspace(sandbox):
    chats = store(sandbox, "one.jsonl", snapshot(request("hello"))).parent
    assert chats.is_relative_to(sandbox.env["APPDATA"])
    (sandbox.workspace / "bridge.cjs").write_bytes(installing.server_script(harnesses.site()))
    paths.create_state_root()
    sandbox.spawn("node", "-e", WINDOW, *map(as_vs_code_spells, (chats, sandbox.workspace)))
    eventually(windows.open_windows, "the window's bridge")
    assert sandbox.json("discover", "vscode")["total_rows"] == 1
    (row,) = sandbox.json("list", "agents", "--here")
    assert (row["provider_session_id"], row["condition"]) == ("one", "open")


def test_the_extension_is_installed_through_a_batch_file_in_a_folder_with_spaces(sandbox):
    folder = sandbox.directory("Microsoft VS Code/bin")
    (folder / "code.cmd").write_text('@echo %* >> "%~dp0asked"\n')
    sandbox.env["PATH"] += f";{folder}"
    state = sandbox.root / "my state"
    sandbox.axiowl("install", "vscode", "--yes", env={"AXIOWL_HOME": str(state)})
    package = state / "vscode" / "axiowl.vsix"
    assert f'--install-extension "{package}" --force' in (folder / "asked").read_text()


def test_an_agent_host_is_reached_through_its_pipe(sandbox):
    pipe = unique(r"\\.\pipe\agent-host")
    host = sandbox.spawn("node", "-e", AGENT_HOST, pipe, stdout=subprocess.PIPE)
    host.stdout.readline()
    entry = {"schemaVersion": 2, "pid": host.pid, "endpoint": {"type": "socket", "path": pipe}}
    data = editions.main_data_folder(sandbox.env)
    write_json(data / "agent-host/local-endpoint/entries/host.json", entry)
    (endpoint,) = running(sandbox.env)
    with Link(endpoint, PATIENCE) as link:
        assert link.version == "1.0.0"
