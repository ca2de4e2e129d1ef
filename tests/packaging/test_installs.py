"""A wheel and a git URL, installed in each of the usual ways and then used."""

import json
import os
import re
import subprocess
import sys
import tomllib
import urllib.request
import zipfile
from pathlib import Path

import pytest
from uv import find_uv_bin

from axiowl import __version__
from tests.packaging.building import build_wheel, copy_tracked, uv
from tests.rig import PATIENCE, eventually, programs
from tests.rig.programs import run_package_client
from tests.setup.homes import EVERY_HARNESS

pytestmark = [pytest.mark.network, pytest.mark.xdist_group("packaging")]

PROJECT = tomllib.loads((programs.REPOSITORY / "pyproject.toml").read_text())["project"]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository that holds the tracked files."""
    folder = copy_tracked(tmp_path_factory.mktemp("source"))
    git = ("git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for step in (("init",), ("add", "."), ("commit", "--no-gpg-sign", "--no-verify", "-m", "All")):
        run_package_client(*git, *step)
    return folder


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    return build_wheel(source, tmp_path_factory.mktemp("wheel"))


def test_the_wheel_holds_every_source_file_under_one_top_level_name(source, wheel):
    expected = {
        str(Path(target, file.relative_to(source / folder)))
        for folder, target in (("axiowl", "axiowl"), ("workers", "axiowl/workers"))
        for file in (source / folder).rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    }
    names = set(zipfile.ZipFile(wheel).namelist())
    metadata = {name for name in names if name.startswith(f"axiowl-{__version__}.dist-info/")}
    assert names - metadata == expected
    assert any(name.endswith("/LICENSE") for name in metadata)


def test_the_oldest_and_newest_python_are_those_that_the_metadata_names():
    named = re.findall(r"Python :: (3\.\d+)", " ".join(PROJECT["classifiers"]))
    assert PROJECT["requires-python"] == f">={programs.OLDEST_PYTHON.version}"
    assert [named[0], named[-1]] == [programs.OLDEST_PYTHON.version, programs.NEWEST_PYTHON.version]


def test_pip_installs_the_wheel_on_the_oldest_python_with_the_lowest_dependencies(sandbox, wheel):
    lowest = [re.sub(r">=([^,]+).*", r"==\1", wanted) for wanted in PROJECT["dependencies"]]
    assert all("==" in pin for pin in lowest)
    venv = sandbox.root / "venv"
    sandbox.run(programs.OLDEST_PYTHON.path(), "-m", "venv", "--without-pip", venv, check=True)
    pip = (programs.OLDEST_PYTHON.path(), "-m", "pip", "--python", venv / "bin" / "python")
    run_package_client(*pip, "install", "--no-compile", wheel, *lowest)
    use(sandbox, venv / "bin", programs.OLDEST_PYTHON.version)


def test_uv_tool_installs_a_git_url_on_the_newest_python(sandbox, source):
    folders = {"UV_TOOL_DIR": sandbox.root / "tools", "UV_TOOL_BIN_DIR": sandbox.root / "local"}
    python = programs.NEWEST_PYTHON.path()
    install = (find_uv_bin(), "tool", "install", "--python", python, f"git+{source.as_uri()}")
    run_with(folders, *install)
    use(sandbox, folders["UV_TOOL_BIN_DIR"], programs.NEWEST_PYTHON.version)
    upgrade(sandbox, folders, *install, "--force", "--reinstall")


def test_pipx_installs_the_wheel(sandbox, wheel):
    uv("venv", "--python", sys.executable, own := sandbox.root / "pipx-itself")
    uv("pip", "install", "--python", own, "pipx")
    folders = {f"PIPX_{name}": sandbox.root / name for name in ("HOME", "BIN_DIR", "MAN_DIR")}
    install = (own / "bin" / "pipx", "install", "--pip-args=--no-compile", wheel)
    run_with(folders, *install)
    use(sandbox, folders["PIPX_BIN_DIR"], "{}.{}".format(*sys.version_info))
    upgrade(sandbox, folders, *install, "--force")


def run_with(variables, *command):
    run_package_client("env", *(f"{name}={value}" for name, value in variables.items()), *command)


def upgrade(sandbox, variables, *command):
    """Install again, as docs/upgrading.md says, under the running worker."""
    before = sandbox.json("worker", "status")
    run_with(variables, *command)

    def started_again():
        shown = sandbox.json("worker", "status")
        return shown.get("started_at") not in (None, before["started_at"]) and shown

    assert eventually(started_again)["pid"] == before["pid"]


def use(sandbox, commands, python):
    """Do with an installation what a new user does, with the checkout out of reach."""
    sandbox.env["PATH"] = os.pathsep.join(map(str, (sandbox.bin, commands)))
    assert sandbox.json("version")["python"].startswith(f"{python}.")
    send_and_read(sandbox)
    install_everywhere(sandbox)
    open_the_page(sandbox)


def send_and_read(sandbox):
    sent = sandbox.json("send", "--to", "operator", "--from", "operator", "--body", "hi", "--wait")
    assert sent["state"] == "accepted_by_provider"
    assert [row["body"] for row in sandbox.json("inbox")] == ["hi"]
    assert Path(sandbox.json("worker", "status")["executable"]).is_relative_to(sandbox.root)


def install_everywhere(sandbox):
    sandbox.json("install", *EVERY_HARNESS, "--yes")
    with zipfile.ZipFile(sandbox.state / "vscode" / "axiowl.vsix") as extension:
        manifest = json.loads(extension.read("extension/package.json"))
        assert manifest["version"] == __version__
        assert os.path.normpath(f"extension/{manifest['main']}") in extension.namelist()
    for bridge in (".config/opencode/axiowl-tui.js", ".copilot/extensions/axiowl/extension.mjs"):
        assert (sandbox.home / bridge).stat().st_size > 1000
    # It loads every provider, and starts the MCP server by the command that was installed.
    said = [finding["what"] for finding in sandbox.json("doctor", status=None)["findings"]]
    assert said.count("its MCP command starts and answers") == len(EVERY_HARNESS), said
    assert not [what for what in said if "broke" in what]


def open_the_page(sandbox):
    command = ("axiowl", "ui", "--port", "0", "--no-browser", "--json")
    shown = json.loads(sandbox.spawn(*command, stdout=subprocess.PIPE).stdout.readline())
    browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    browser.addheaders = [("Authorization", f"Bearer {Path(shown['key_file']).read_text()}")]

    def get(path):
        with browser.open(shown["url"].rstrip("/") + path, timeout=PATIENCE) as response:
            return response.read().decode()

    page = get("/")
    assert "operator" in page
    assets = re.findall(r'"(/static/[^"]+)"', page)
    assert assets
    assert all(map(get, assets))
