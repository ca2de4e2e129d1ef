"""Copies of the user's files from before an install changed them."""

import tempfile
import time
from pathlib import Path

from axiowl import paths
from axiowl.system import files


def folder() -> Path:
    return paths.state_root() / "backups"


def keep(file: Path, content: bytes) -> Path:
    """Not beside the file: that folder may be a repository, or scanned for plugins."""
    folder().mkdir(mode=0o700, exist_ok=True)
    prefix = f"{time.strftime('%Y%m%d-%H%M%S')}-{file.parent.name.lstrip('.')}-"
    copy = Path(tempfile.mkdtemp(dir=folder(), prefix=prefix), file.name)
    files.replace(copy, content)
    return copy
