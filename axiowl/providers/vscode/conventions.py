"""What VS Code has in common with its forks, such as Cursor. Hooks load this: keep it light."""

from collections.abc import Mapping
from pathlib import Path

from axiowl.providers.plumbing.user_home import user_home


def data_root(env: Mapping[str, str], platform: str) -> Path:
    """The folder in which each such editor has its own folder of user data."""
    home = user_home(env, platform)
    if platform == "win32":
        return Path(env.get("APPDATA") or home / "AppData/Roaming")
    if platform == "darwin":
        return home / "Library/Application Support"
    return Path(env.get("XDG_CONFIG_HOME") or home / ".config")
