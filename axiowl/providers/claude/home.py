"""Where Claude Code keeps its files."""

from collections.abc import Mapping
from pathlib import Path

from axiowl.providers.plumbing.user_home import user_home

PROVIDER = "claude_code_cli"
FAMILY = "claude"
PROGRAM = "claude"


def config_dir(env: Mapping[str, str]) -> Path:
    return _chosen(env) or user_home(env) / ".claude"


def state_file(env: Mapping[str, str]) -> Path:
    """The file that lists MCP servers. Only by default does it lie beside the folder."""
    return (_chosen(env) or user_home(env)) / ".claude.json"


def _chosen(env: Mapping[str, str]) -> Path | None:
    chosen = env.get("CLAUDE_CONFIG_DIR")
    return Path(chosen).absolute() if chosen else None
