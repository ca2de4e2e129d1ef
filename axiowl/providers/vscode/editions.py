"""Where each edition of VS Code keeps its files, on each operating system."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from axiowl.providers.plumbing.user_home import user_home
from axiowl.providers.vscode import conventions
from axiowl.system import programs

VARIABLES = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "VSCODE_PORTABLE", "VSCODE_EXTENSIONS")

# Title, command, folder of user data, folder in the home directory.
_DESKTOP = (
    ("Visual Studio Code", "code", "Code", ".vscode"),
    ("Visual Studio Code - Insiders", "code-insiders", "Code - Insiders", ".vscode-insiders"),
    ("VSCodium", "codium", "VSCodium", ".vscode-oss"),
    ("Code - OSS", "code-oss", "Code - OSS", ".vscode-oss"),
)


class Edition(NamedTuple):
    title: str
    command: str
    data: Path  # its `--user-data-dir`
    extensions: Path

    @property
    def user(self) -> Path:
        return self.data / "User"

    def program(self, env: Mapping[str, str]) -> str | None:
        if found := programs.find(self.command, env):
            return found
        if sys.platform == "darwin":  # its command is on PATH only if the user asked for that
            bundled = {"PATH": f"/Applications/{self.title}.app/Contents/Resources/app/bin"}
            return programs.find(self.command, bundled) or programs.find("code", bundled)
        return None


def editions(env: Mapping[str, str], platform: str = sys.platform) -> list[Edition]:
    """Every edition, installed or not. The first is the usual one."""
    home = user_home(env, platform)
    if platform == "win32":
        served = Path(env.get("LOCALAPPDATA") or home / "AppData/Local") / "code-server/Data"
    else:
        served = Path(env.get("XDG_DATA_HOME") or home / ".local/share") / "code-server"
    config, moved = conventions.data_root(env, platform), env.get("VSCODE_EXTENSIONS")
    found = [
        Edition(title, command, config / data, Path(moved or home / dotted / "extensions"))
        for title, command, data, dotted in _DESKTOP
    ]
    if portable := env.get("VSCODE_PORTABLE"):
        root = Path(portable)
        found[0] = found[0]._replace(data=root / "user-data", extensions=root / "extensions")
    return [*found, Edition("code-server", "code-server", served, served / "extensions")]


def in_use(env: Mapping[str, str]) -> list[Edition]:
    """The editions that this user has run."""
    return [edition for edition in editions(env) if edition.data.is_dir()]


def main_data_folder(env: Mapping[str, str]) -> Path:
    return (in_use(env) or editions(env))[0].data
