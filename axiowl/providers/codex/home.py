"""Where Codex keeps things."""

import os
import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from axiowl.model import Json
from axiowl.providers.edge import Home
from axiowl.providers.plumbing.user_home import user_home

FAMILY = "codex"
PROGRAM = "codex"
VARIABLES = ("CODEX_HOME", "CODEX_SQLITE_HOME")


def codex_home(env: Mapping[str, str]) -> Path:
    if chosen := env.get("CODEX_HOME"):
        return Path(chosen).absolute()
    return user_home(env) / ".codex"


def config_file(folder: Path) -> Path:
    return folder / "config.toml"


def config(folder: Path) -> Json:
    """The user's settings. Empty if they cannot be read: Codex itself says why."""
    file = config_file(folder)
    try:
        found = file.stat()
        return _parse(file, found.st_mtime_ns, found.st_size)
    except (OSError, ValueError):
        return {}


@lru_cache(maxsize=8)
def _parse(file: Path, *_version: int) -> Json:
    import tomllib

    return tomllib.loads(file.read_text(encoding="utf-8-sig"))


def daemon_socket(folder: Path) -> Path:
    return folder / "app-server-control" / "app-server-control.sock"


def database(home: Home, kind: str) -> Path | None:
    """The newest of the files `KIND_N.sqlite`, where N is the version of its layout."""
    moved = config(home.path).get("sqlite_home") or home.env.get("CODEX_SQLITE_HOME") or ""
    folder = home.path / Path(str(moved)).expanduser()
    try:
        names = os.listdir(folder)  # noqa: PTH208 (every send comes here, and this is quicker)
    except FileNotFoundError:
        return None
    matches = (re.fullmatch(rf"{kind}_([0-9]+)\.sqlite", n) for n in names if n.startswith(kind))
    numbers = (int(match[1]) for match in matches if match)
    newest = max(numbers, default=None)
    return None if newest is None else folder / f"{kind}_{newest}.sqlite"
