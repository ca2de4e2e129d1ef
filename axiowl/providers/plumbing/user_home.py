"""The user's home under a recorded environment, which need not be this process's."""

import sys
from collections.abc import Mapping
from pathlib import Path


def user_home(env: Mapping[str, str], platform: str = sys.platform) -> Path:
    return Path(env.get("USERPROFILE" if platform == "win32" else "HOME") or Path.home())
