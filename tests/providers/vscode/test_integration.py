"""What `install` does for VS Code. The real installer takes the package in test_workbench.py."""

import json
import zipfile

from axiowl import __version__
from axiowl.providers.vscode import editions


def edition(sandbox, number=0):
    found = editions.editions(sandbox.env)[number]
    found.user.mkdir(parents=True)
    return found


def test_the_package_holds_the_bridge_and_asks_for_no_proposed_api(sandbox):
    edition(sandbox)
    sandbox.axiowl("install", "vscode", "--yes")
    with zipfile.ZipFile(sandbox.state / "vscode" / "axiowl.vsix") as package:
        manifest = json.loads(package.read("extension/package.json"))
        assert f"extension/{manifest['main'].removeprefix('./')}" in package.namelist()
        assert json.dumps(str(sandbox.state))[1:-1] in package.read("extension/bridge.cjs").decode()
    assert manifest["version"] == __version__
    assert "enabledApiProposals" not in manifest


def test_each_edition_gets_the_mcp_server_beside_its_own_and_loses_only_that(sandbox):
    files = [edition(sandbox, number).user / "mcp.json" for number in (0, 2)]
    own = '{\n  // mine\n  "servers": {\n    "other": {"command": "other"}\n  }\n}\n'
    files[0].write_text(own)
    sandbox.axiowl("install", "vscode", "--yes")
    server = json.loads(files[1].read_text())["servers"]["axiowl"]
    assert (server["type"], server["args"][-1]) == ("stdio", "mcp")
    assert server["env"] == {"AXIOWL_HOME": str(sandbox.state)}
    assert '"axiowl"' in files[0].read_text()
    sandbox.axiowl("uninstall", "vscode", check=True)
    assert files[0].read_text() == own


def test_without_the_command_doctor_says_how_to_install_the_extension_by_hand(sandbox):
    edition(sandbox, 2)
    sandbox.axiowl("install", "vscode", "--yes")
    said = " ".join(sandbox.axiowl("doctor").stdout.split())
    assert "Install from VSIX" in said
    assert str(sandbox.state / "vscode" / "axiowl.vsix") in said
