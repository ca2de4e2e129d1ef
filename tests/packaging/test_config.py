"""The files in config/ say what the code does."""

import configparser
import plistlib
import re
import shlex
import tomllib
from dataclasses import asdict

import pytest

from axiowl import settings
from tests.rig import PATIENCE, eventually, programs
from tests.rig.sandbox import SCRIPTS

CONFIG = programs.REPOSITORY / "config"


def test_the_example_shows_every_setting_with_its_default(sandbox):
    example = (CONFIG / "config.toml").read_text()
    assert tomllib.loads(example) == {}
    uncommented = re.sub(r"(?m)^# ", "", example)
    sandbox.state.mkdir()
    (sandbox.state / "config.toml").write_text(uncommented)

    defaults, shown = asdict(settings.Settings()), asdict(settings.current())
    assert tomllib.loads(uncommented).keys() == defaults.keys()
    assert {key: shown[key] for key in defaults if defaults[key] is not None} == {
        key: value for key, value in defaults.items() if value is not None
    }


@pytest.fixture
def installed(sandbox):
    """The command, where pipx and `uv tool` put it."""
    (sandbox.directory("home/.local/bin") / "axiowl").symlink_to(SCRIPTS / "axiowl")


@pytest.mark.harness
@pytest.mark.usefixtures("installed")
def test_systemd_finds_no_fault_in_the_unit(sandbox):
    """`verify` talks to no service manager. It only warns of a bad line, and still exits 0."""
    sandbox.provide(programs.SYSTEMD_ANALYZE)
    misspelt = sandbox.workspace / "misspelt.service"
    misspelt.write_text((CONFIG / "axiowl.service").read_text().replace("Restart=", "Restrat="))
    verify = ("systemd-analyze", "--user", "verify")
    assert "Restrat" in sandbox.run(*verify, misspelt).stderr
    assert (
        "axiowl.service" not in sandbox.run(*verify, CONFIG / "axiowl.service", check=True).stderr
    )


def systemd_commands(home):
    unit = configparser.ConfigParser(interpolation=None)
    unit.read(CONFIG / "axiowl.service")
    lines = (unit["Service"][key] for key in ("ExecStartPre", "ExecStart"))
    return [shlex.split(line.replace("%h", str(home))) for line in lines]


def launchd_commands(_home):
    return [plistlib.loads((CONFIG / "axiowl.plist").read_bytes())["ProgramArguments"]]


@pytest.mark.usefixtures("installed")
@pytest.mark.parametrize("commands", [systemd_commands, launchd_commands])
def test_a_units_commands_take_over_from_a_running_worker_and_stop_cleanly(sandbox, commands):
    """The test stands in for the service manager, which needs the pid that it started to stay."""
    sandbox.json("worker", "start")
    *preparations, main = commands(sandbox.home)
    for command in preparations:
        sandbox.run(*command, check=True)
    service = sandbox.spawn(*main)
    eventually(lambda: sandbox.json("worker", "status").get("pid") == service.pid, "its worker")
    service.terminate()
    assert service.wait(PATIENCE) == 0
