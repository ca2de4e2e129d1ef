"""Where Cursor keeps its files."""

import sys
from collections.abc import Mapping
from pathlib import Path

from axiowl.providers.plumbing.user_home import user_home
from axiowl.providers.vscode import conventions

EDITOR = "cursor"
CLI = "cursor_cli"
PROGRAM = "cursor-agent"  # never its other name, `agent`, which other products use too
VARIABLES = ("XDG_CONFIG_HOME", "CURSOR_CONFIG_DIR", "CURSOR_DATA_DIR", "CURSOR_DESKTOP_BRIDGE_DIR")


def _chosen(env: Mapping[str, str], variable: str) -> Path | None:
    return Path(env[variable]).absolute() if env.get(variable) else None


def shared_dir(env: Mapping[str, str]) -> Path:
    return user_home(env) / ".cursor"


def hooks_file(env: Mapping[str, str]) -> Path:
    return shared_dir(env) / "hooks.json"


def bridge_dir(env: Mapping[str, str]) -> Path:
    return _chosen(env, "CURSOR_DESKTOP_BRIDGE_DIR") or shared_dir(env) / "desktop-bridge"


def projects_dir(env: Mapping[str, str]) -> Path:
    return (_chosen(env, "CURSOR_DATA_DIR") or shared_dir(env)) / "projects"


def editor_dir(env: Mapping[str, str], platform: str = sys.platform) -> Path:
    return conventions.data_root(env, platform) / "Cursor" / "User"


def cli_config_dir(env: Mapping[str, str]) -> Path:
    """The one that `cursor-agent` uses when started with `env`."""
    xdg = _chosen(env, "XDG_CONFIG_HOME")
    return _chosen(env, "CURSOR_CONFIG_DIR") or (xdg / "cursor" if xdg else shared_dir(env))


def cli_config_dirs(env: Mapping[str, str]) -> list[Path]:
    """Those that may hold chats: not every terminal sets XDG_CONFIG_HOME."""
    if chosen := _chosen(env, "CURSOR_CONFIG_DIR"):
        return [chosen]
    usual = (cli_config_dir(env), shared_dir(env), user_home(env) / ".config" / "cursor")
    return list(dict.fromkeys(usual))
