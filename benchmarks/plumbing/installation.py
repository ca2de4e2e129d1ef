"""AxiOwl as users get it, and hcom, in one virtual environment.

An editable install would add a finder to every start-up, the baselines' included.
"""

import hashlib
import sys
import tempfile
import venv
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from tests.packaging import building
from tests.rig import programs

CACHE = programs.CACHE / "bench"
VENV = CACHE / "venv"
BIN = VENV / "bin"
HCOM = "hcom==0.7.31"

_SHIPPED = ("pyproject.toml", "axiowl/**/*", "workers/**/*")


def digest(files: Iterable[Path]) -> str:
    contents = (file.read_bytes() for file in sorted(files) if file.is_file())
    return hashlib.sha256(b"\0".join(contents)).hexdigest()[:16]


@contextmanager
def installed() -> Iterator[None]:
    """Install the tracked files as they are now, and keep other runs out meanwhile."""
    CACHE.mkdir(parents=True, exist_ok=True)
    lock = FileLock(CACHE / "lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        print("Waiting for another run of the benchmarks to end.", file=sys.stderr)
        lock.acquire()
    try:
        _install()
        yield
    finally:
        lock.release()


def _install() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        source = building.copy_tracked(Path(scratch, "source"))
        # While tuning, a tracked file may import one that has not been added yet.
        building.copy_listed(source, "--others", "--exclude-standard", "axiowl", "workers")
        wanted = f"{HCOM} {digest(file for glob in _SHIPPED for file in source.glob(glob))}"
        stamp = VENV / "installed"
        if not (BIN / "python").exists():
            venv.create(VENV, clear=True, symlinks=True)
        if stamp.exists() and stamp.read_text() == wanted:
            return
        print("Installing AxiOwl and hcom.", file=sys.stderr)
        stamp.unlink(missing_ok=True)
        wheel = building.build_wheel(source, Path(scratch, "wheel"))
        options = ("--compile-bytecode", "--reinstall-package", "axiowl")
        building.uv("pip", "install", "--python", BIN / "python", *options, wheel, HCOM)
        stamp.write_text(wanted)
