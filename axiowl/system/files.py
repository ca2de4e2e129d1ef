"""Replacing a file so that a reader sees all of the old content or all of the new."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path


def read(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except FileNotFoundError:
        return None


def missing_folders(file: Path) -> list[Path]:
    """The folders that writing `file` would make, deepest first."""
    return [folder for folder in file.resolve().parents if not folder.exists()]


def replace(file: Path, content: bytes) -> None:
    """Write atomically, through any symlink. A new file is its owner's alone."""
    target = file.resolve()
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError("it is read-only")  # a rename would take no notice of that
    for folder in reversed(missing_folders(target)):
        folder.mkdir(mode=0o700, exist_ok=True)
    fd, draft = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    try:
        with os.fdopen(fd, "wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(fd)
        if target.exists():
            if hasattr(os, "chown"):
                with suppress(PermissionError):
                    os.chown(draft, target.stat().st_uid, target.stat().st_gid)
            shutil.copymode(target, draft)
        Path(draft).replace(target)
    finally:
        Path(draft).unlink(missing_ok=True)
