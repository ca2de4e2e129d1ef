"""Where AxiOwl keeps its state. Hooks import this, so it stays on the standard library."""

import os
import sys
from functools import lru_cache
from pathlib import Path


def state_root() -> Path:
    env = os.environ
    return _state_root(env.get("AXIOWL_HOME"), env.get("XDG_STATE_HOME"), env.get("HOME"))


@lru_cache(maxsize=1)
def _state_root(chosen: str | None, xdg_state: str | None, _home: str | None) -> Path:
    if chosen:
        return Path(chosen).expanduser().absolute()
    if sys.platform == "win32":
        if local := os.environ.get("LOCALAPPDATA"):
            return Path(local) / "AxiOwl"
        import platformdirs  # a harness has stripped the environment, so ask Windows

        return platformdirs.user_state_path("AxiOwl", appauthor=False)
    if xdg_state:
        return Path(xdg_state).absolute() / "axiowl"
    return Path.home() / ".axiowl"


@lru_cache(maxsize=64)
def _under(root: Path, relative: str) -> Path:
    return root / relative


def database() -> Path:
    return _under(state_root(), "axiowl.db")


def config_file() -> Path:
    return _under(state_root(), "config.toml")


def log_file(name: str) -> Path:
    return _under(state_root(), f"logs/{name}")


def run_file(name: str) -> Path:
    """A lock, bell or note that matters only while processes run."""
    return _under(state_root(), f"run/{name}")


def create_state_root() -> Path:
    """Make the state root and its folders, readable by their owner alone."""
    root = state_root()
    if not run_file("").is_dir() or not log_file("").is_dir():
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        root.chmod(0o700)  # the user may have made it beforehand
        log_file("").mkdir(mode=0o700, exist_ok=True)
        run_file("").mkdir(mode=0o700, exist_ok=True)
    return root
