"""The Python client against the real JavaScript server half, in a made-up host under Node."""

import contextlib
import json
import socket
import sys
from pathlib import Path

import psutil
import pytest

from axiowl import __version__
from axiowl.errors import AxiOwlError
from axiowl.model import Condition
from axiowl.providers.edge import NotNow, Seen
from axiowl.providers.integration import Severity, Site
from axiowl.providers.plumbing.bridge import client, frames, installing, roster
from axiowl.system import sockets
from tests.providers.bridge.direct import a_letter
from tests.rig import PATIENCE, eventually, programs

pytestmark = [pytest.mark.harness, pytest.mark.posix]

HOST = """
const { serve, Refused, NotNow } = require("./bridge.cjs");
const behaviours = {
  echo: (text) => ({ outcome: "accepted", mark: { text } }),
  refuse() { throw new Refused("no such session"); },
  later() { throw new NotNow("the user is typing"); },
  fault() { throw new Error("half-way"); },
  nonsense: () => ({ outcome: "delivered!" }),
  die: () => process.kill(process.pid, "SIGKILL"),
  hang: () => new Promise(() => {}),
};
serve("test", {
  sessions: () => ({ sessions: [{ id: "s", condition: "busy", title: "T", fresh_since: 5 }] }),
  ready({ session }) { if (session === "unready") throw new NotNow("starting"); },
  send: ({ session, text }) => behaviours[session](text),
  quit: () => void setTimeout(() => process.exit()),
});
setInterval(() => {}, 1000);
"""


@pytest.fixture
def start(sandbox):
    sandbox.provide(programs.NODE)

    def start(change=(b"", b"")):
        site = Site(sandbox.env, sandbox.state, ["axiowl", "mcp"], sockets.address_prefix())
        script = installing.server_script(site).replace(*change)
        (sandbox.workspace / "bridge.cjs").write_bytes(script)
        (sandbox.workspace / "host.cjs").write_text(HOST)
        host = sandbox.spawn("node", "host.cjs")
        found = eventually(lambda: [b for b in running() if b.pid == host.pid], "the bridge")
        return host, found[0]

    return start


def running():
    return roster.running("test", PATIENCE)


def write(bridge, session, letter=None, mark=None, timeout=PATIENCE):
    with contextlib.closing(client.Connection(bridge.address)) as connection:
        mark = {} if mark is None else mark
        return [r.seen for r in connection.send(session, letter or a_letter(), mark, timeout)]


def test_a_bridge_announces_its_sessions_and_its_version(start):
    _, bridge = start()
    (session,) = bridge.sessions
    assert (bridge.version, session.session_id, session.title) == (__version__, "s", "T")
    assert (session.presence.condition, session.presence.fresh_since) == (Condition.BUSY, 5)
    assert session.presence.handle == bridge.address
    assert roster.running("tes") == []


def test_the_largest_body_crosses_unchanged(start):
    _, bridge = start()
    letter, mark = a_letter('é🦉\u2028\r\n\0\x1b"\\' * 17_000), {}
    with client.route(bridge.address, "echo", "test", mark, PATIENCE) as route:
        assert [report.seen for report in route.write(letter)] == [Seen.ACCEPTED]
    assert mark == {"text": letter.text}


def test_only_a_bridge_that_declines_is_taken_to_have_written_nothing(start):
    _, bridge = start()
    assert write(bridge, "refuse") == [Seen.REFUSED]
    with pytest.raises(NotNow, match="typing"):
        write(bridge, "later")
    with pytest.raises(NotNow, match="starting"), client.route(bridge.address, "unready", "", {}):
        pytest.fail("there must be no route")
    assert write(bridge, "hang", timeout=0.1) == [Seen.CUT_OFF]
    for doubtful in ("fault", "nonsense", "die"):
        assert write(bridge, doubtful) == [Seen.CUT_OFF]


def test_the_socket_of_a_killed_host_is_no_bridge_and_is_cleared_away(start):
    host, bridge = start()
    host.kill()
    host.wait()
    assert Path(bridge.address).exists()
    with pytest.raises(NotNow, match="gone"), client.route(bridge.address, "echo", "", {}):
        pytest.fail("there must be no route")
    assert running() == []
    assert not Path(bridge.address).exists()


def test_a_socket_that_is_bound_and_does_not_listen_yet_is_left_alone():
    address = roster.address_for("test", sockets.address_prefix())
    with socket.socket(socket.AF_UNIX) as starting:
        starting.bind(address)
        assert running() == []
        assert Path(address).exists()


def test_a_bridge_replaces_a_deleted_socket_and_removes_it_on_exit(start):
    host, bridge = start()
    Path(bridge.address).unlink()
    eventually(running, "the bridge to listen again")
    client.call(bridge.address, "quit", client.Done)
    host.wait()
    assert not Path(bridge.address).exists()


def test_a_suspended_host_is_reported_and_not_taken_for_absent(start):
    host, _ = start()
    process = psutil.Process(host.pid)
    process.suspend()
    eventually(lambda: process.status() == psutil.STATUS_STOPPED)
    (bridge,) = roster.running("test", 0.1)
    assert "does not answer" in bridge.trouble


def test_a_bridge_of_another_protocol_is_to_be_restarted(start):
    _, bridge = start((b"PROTOCOL = 1", b"PROTOCOL = 2"))
    assert "restart" in bridge.trouble
    assert bridge.sessions == ()
    assert [f.severity for f in installing.findings("test", "Host")] == [Severity.PROBLEM]


def test_doctor_is_told_of_a_bridge_from_another_release(start):
    start((__version__.encode(), b"0.0.1"))
    (finding,) = eventually(
        lambda: [f for f in installing.findings("test", "H") if "0.0.1" in f.what]
    )
    assert finding.severity is Severity.NOTE


def test_bad_requests_are_declined_and_do_the_host_no_harm(start):
    _, bridge = start()
    stream = sockets.connect(bridge.address, PATIENCE)
    with contextlib.closing(frames.Channel(stream)) as channel:
        bad = [b"\xff", b"null", b"[]", b'{"v":1,"op":"constructor"}', b'{"v":1,"op":"send"}']
        stream.sendall(b"\n".join([*bad, b""]))
        assert all(channel.read(PATIENCE)["declined"] for _ in bad)
        with pytest.raises(ConnectionError):
            stream.sendall(b"x" * (frames.MAX_FRAME_BYTES + 1))
            channel.read(PATIENCE)
    with pytest.raises(AxiOwlError, match="no such operation"):
        client.call(bridge.address, "rename", client.Done)
    assert write(bridge, "echo") == [Seen.ACCEPTED]


def test_a_bridge_does_not_listen_in_a_folder_that_others_can_enter(start, sandbox):
    start()
    Path(sockets.address_prefix()).chmod(0o755)
    listens = 'const {address} = require("./bridge.cjs").serve("open", {});'
    listens += 'setTimeout(() => console.log(require("fs").existsSync(address)))'
    assert sandbox.run("node", "-e", listens, check=True).stdout == "false\n"
    Path(sockets.address_prefix()).chmod(0o700)
    assert sandbox.run("node", "-e", listens, check=True).stdout == "true\n"


def test_listing_open_sessions_does_not_load_pydantic(start, sandbox):
    start()
    listing = """
import json, sys
from axiowl.providers import table
from axiowl.providers.plumbing.bridge import roster
for provider in ("opencode_cli", "copilot_cli"):
    edge = table.edge_of(table.family_of(provider))
    list(edge.live(edge.home()))
print(json.dumps([len(roster.running("test", 60)), "pydantic" in sys.modules]))
"""
    assert json.loads(sandbox.run(sys.executable, "-c", listing, check=True).stdout) == [1, False]
