"""Two installed versions on one state root. The newer are today's code under another number."""

import json
import shutil
import sys
import sysconfig

import pytest

from axiowl import __version__
from tests.core.folder_harness import FolderSession
from tests.core.test_mcp import connect
from tests.packaging.building import build_wheel, copy_tracked, set_version, uv
from tests.rig import eventually

pytestmark = [pytest.mark.network, pytest.mark.xdist_group("upgrade")]

OLD, NEW, NEW_SCHEMA = __version__, "90.0.0", "100.0.0"
ANOTHER_STEP = 'STEPS += (("one more table", "CREATE TABLE later (id INTEGER)"),)\n'


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    source, built = copy_tracked(tmp_path_factory.mktemp("source")), {}
    for version in (OLD, NEW, NEW_SCHEMA):
        set_version(source, version)
        if version == NEW_SCHEMA:
            with (source / "axiowl/store/migrations.py").open("a") as steps:
                steps.write(ANOTHER_STEP)
        built[version] = build_wheel(source, tmp_path_factory.mktemp("wheel"))
    return built


class Installation:
    """A virtual environment with its own AxiOwl. The libraries are borrowed from this one."""

    def __init__(self, box, wheel):
        self._box, self.folder = box, box.directory(wheel.stem)
        self.python = self.folder / "bin" / "python"
        uv("venv", "--python", sys.executable, self.folder)
        (site,) = self.folder.glob("lib/python*/site-packages")
        (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
        self.install(wheel)

    def install(self, wheel):
        uv("pip", "install", "--python", self.python, "--no-deps", wheel)

    def run(self, *args):
        return self._box.run(self.folder / "bin" / "axiowl", *args)

    def json(self, *args):
        return json.loads(self.run(*args, "--json").stdout)

    def send(self, to, body):
        return self.json("send", "--to", to, "--from", "operator", "--body", body)["message_id"]

    def worker(self):
        return self.json("worker", "status")

    def await_worker(self, version):
        def is_ours():
            shown = self.worker()
            return (shown.get("version"), shown.get("executable")) == (version, str(self.python))

        eventually(is_ours, f"a worker of {version}", explain=self.worker)

    def complaints(self):
        found = self.json("doctor")["findings"]
        return "\n".join(f"{f['what']} {f['fix']}" for f in found if f["severity"] != "ok")


@pytest.fixture
def old(box, wheels):
    return Installation(box, wheels[OLD])


def test_an_upgrade_in_place_needs_no_command_and_doctor_names_what_is_stale(box, old, wheels):
    closed, caller = FolderSession(box.home, "api", condition="closed"), FolderSession(box.home)
    old.json("install", "opencode", "--yes")
    waiting = [old.send("api", body) for body in ("one", "two")]
    before = old.json("worker", "start")
    with connect(box, python=old.python) as mcp:
        mcp.call("whoami", by=caller)
        old.install(wheels[NEW])
        old.await_worker(NEW)
        assert old.worker()["pid"] == before["pid"]

        waiting.append(mcp.call("send_message", by=caller, to="api", body="3")["message_id"])
        complaints = old.complaints()
        assert f"is stale: it runs version {OLD}, not {NEW} Restart the session" in complaints
        assert "axiowl-tui.js: the file is out of date Run `axiowl install opencode`" in complaints
    closed.set(condition="idle")
    old.json("wait", waiting[-1])
    assert closed.ids() == waiting
    old.json("install", "opencode", "--yes")
    assert not {"stale:", "date"} & set(old.complaints().split())


def test_a_newer_sender_elsewhere_replaces_the_worker_once_its_write_is_done(box, old, wheels):
    new, api = Installation(box, wheels[NEW]), FolderSession(box.home, "api")
    old.json("install", "opencode", "--yes")
    with api.paused_at("before_write") as reached:
        sent = [old.send("api", "in flight"), old.send("api", "behind it")]
        reached()
        complaints = new.complaints()
        assert f"the worker (pid {old.worker()['pid']}) is stale" in complaints
        assert f"its MCP command starts AxiOwl {OLD}, not this {NEW}" in complaints
        sent.append(new.send("api", "from the newer"))
    new.await_worker(NEW)

    started = new.worker()
    sent.append(old.send("api", "from the older, which takes nothing back"))
    assert not (box.state / "run" / "worker.successor").exists()
    new.json("wait", sent[-1])
    assert api.ids() == sent
    assert {row["state"] for row in new.json("list", "messages")} == {"accepted_by_provider"}
    assert new.worker() == started


def test_after_a_new_schema_mail_goes_on_and_old_programs_say_what_to_do(box, old, wheels):
    new = Installation(box, wheels[NEW_SCHEMA])
    api, closed = FolderSession(box.home, "api"), FolderSession(box.home, "db", condition="closed")
    waiting = old.send("db", "waits")
    with connect(box, python=old.python) as mcp, api.paused_at("after_write") as reached:
        in_flight = mcp.call("send_message", by=closed, to="api", body="hi")["message_id"]
        reached()
        new.json("list", "messages")  # not a send, but it migrates
        refusal = mcp.error("send_message", by=closed, to="api", body="again")
        assert "restart this program or session" in refusal
    new.await_worker(NEW_SCHEMA)
    assert "Upgrade AxiOwl" in old.run("list", "messages").stderr

    closed.set(condition="idle")
    for message_id in (waiting, in_flight):
        assert new.json("wait", message_id, "--for", "turn")["state"] == "accepted_by_provider"
    assert (closed.ids(), api.ids()) == ([waiting], [in_flight])


def test_a_worker_whose_installation_was_removed_is_replaced_by_any_sender(box, old, wheels):
    removed = Installation(box, wheels[NEW])
    removed.json("worker", "start")
    shutil.rmtree(removed.folder)
    api = FolderSession(box.home, "api")
    sent = old.send("api", "hello")
    old.await_worker(OLD)
    old.json("wait", sent)
    assert api.ids() == [sent]
