"""`axiowl ui` as a process."""

import socket
import stat
from pathlib import Path

import pytest

from tests.core import folder_harness
from tests.rig import eventually
from tests.rig.waiting import PATIENCE
from tests.web.service import Service
from tests.web.staging import add_session


@pytest.mark.posix
def test_the_key_is_in_private_files_alone_and_goes_when_the_page_stops(sandbox):
    opened, browser = sandbox.root / "opened", sandbox.bin / "browser"
    browser.write_text(f'#!/bin/sh\necho "$@" > {opened}\n')
    browser.chmod(0o700)
    process = sandbox.spawn("axiowl", "ui", "--port", "0", env={"BROWSER": "browser"})
    given = eventually(lambda: opened.exists() and opened.read_text().strip(), "the browser")
    key_file, sign_in = sandbox.state / "run/ui.key", sandbox.state / "run/ui.html"
    assert given == sign_in.as_uri()

    running = sandbox.json("status")["local_service"]
    assert running["pid"] == process.pid
    assert running["url"] in (sandbox.root / "axiowl.log").read_text()
    key = key_file.read_bytes()
    files = [path for path in sandbox.root.rglob("*") if path.is_file() and not path.is_symlink()]
    holders = {
        path: stat.S_IMODE(path.stat().st_mode) for path in files if key in path.read_bytes()
    }
    assert holders == {key_file: 0o600, sign_in: 0o600}

    process.terminate()
    assert process.wait(PATIENCE) == 0
    assert not any(path.exists() for path in holders)
    assert sandbox.json("status")["local_service"] == {"running": False}


def test_a_port_in_use_is_a_clear_error(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        done = sandbox.axiowl("ui", "--port", port, "--no-browser")
    assert done.returncode == 1
    assert f"port {port} is in use by another program. Choose another with --port" in done.stderr


def test_a_second_start_points_to_the_first_and_a_killed_one_is_replaced(sandbox, service):
    second = sandbox.json("ui", "--no-browser")
    assert second == service.shown | {"already_running": True}
    elsewhere = sandbox.json("ui", "--port", service.port + 1, status=1)
    assert service.url in elsewhere["error"]
    assert Path(second["key_file"]).read_text() == service.key

    service.process.kill()
    service.process.wait()
    again = Service(sandbox)
    assert again.request(Authorization=f"Bearer {service.key}").status == 401
    assert again.request().status == 200


def test_an_agents_shell_is_not_handed_the_owners_controls(sandbox):
    folder_harness.provide(sandbox)
    done = sandbox.axiowl("ui", "--port", "0", env=add_session(sandbox, "api").shell)
    assert (done.returncode, done.stdout) == (1, "")
    assert "owner" in done.stderr
