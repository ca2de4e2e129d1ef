"""The rig keeps tests away from the developer's own agents, and cleans up only its own."""

import os
import shutil
import socket
import sys
import time
from pathlib import Path

import psutil
import pytest

from tests.rig import Sandbox, false_clock, network, processes, programs

SLEEP = "import time; time.sleep(600)"
DETACH = f"""
import subprocess as s, sys
print(s.Popen([sys.executable, "-c", {SLEEP!r}], start_new_session=True,
              stdin=s.DEVNULL, stdout=s.DEVNULL, stderr=s.DEVNULL).pid)
"""


@pytest.fixture(scope="module")
def home_of_a_module_fixture():
    return Path.home()


def test_a_test_sees_only_the_environment_of_its_sandbox(sandbox):
    assert {k: v for k, v in os.environ.items() if not k.startswith("PYTEST_")} == sandbox.env
    assert Path.home() == sandbox.home
    assert Path(os.environ["AXIOWL_HOME"]).is_relative_to(sandbox.root)


def test_a_fixture_that_outlives_a_test_has_a_temporary_home_too(home_of_a_module_fixture):
    assert home_of_a_module_fixture.parent.name.startswith("owl")
    assert str(home_of_a_module_fixture) != programs.HOST_ENVIRONMENT.get("HOME")


@pytest.mark.parametrize("name", ["claude", "codex", "opencode", "copilot", "code", "cursor"])
def test_no_harness_is_on_the_path_until_it_is_provided(name):
    assert shutil.which(name) is None


def test_a_child_inherits_nothing_from_the_test_process(sandbox, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "leak")
    assert "leak" not in sandbox.run(sys.executable, "-c", "import os; print(os.environ)").stdout


def test_closing_ends_detached_processes_and_spares_those_of_another_sandbox(sandbox):
    neighbour = sandbox.spawn(sys.executable, "-c", SLEEP)
    with Sandbox() as other:
        detached = psutil.Process(int(other.run(sys.executable, "-c", DETACH, check=True).stdout))
        assert processes.is_alive(detached)
    assert not processes.is_alive(detached)
    assert not other.root.exists()
    assert neighbour.poll() is None


@pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0, reason="only root on Linux can step in and out"
)
def test_tests_run_with_loopback_alone_and_return_to_it():
    private = network.namespace()
    with network.online():
        assert network.namespace() != private
    assert network.namespace() == private
    assert [name for name, link in psutil.net_if_stats().items() if link.isup] == ["lo"]
    socket.create_server(("127.0.0.1", 0)).close()


@pytest.mark.harness
def test_a_process_under_a_false_clock_is_days_ahead_and_can_sleep(sandbox):
    env = false_clock.environment(sandbox.root) | {"FAKETIME": "+3d"}
    script = "import time; time.sleep(0.01); print(time.time())"
    shown = sandbox.run(sys.executable, "-c", script, env=env, check=True).stdout
    assert round((float(shown) - time.time()) / 86400) == 3
