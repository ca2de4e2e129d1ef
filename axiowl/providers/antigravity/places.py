"""Where Antigravity keeps its files. The layout is the same on every system."""

from collections.abc import Mapping
from pathlib import Path

from axiowl.providers.plumbing.user_home import user_home

APP = "antigravity"
CLI = "antigravity_cli"
PROGRAM = "agy"
BRIDGE = "antigravity"

APP_DATA = "antigravity"
IDE_DATA = "antigravity-ide"
CLI_DATA = "antigravity-cli"


def data_dir(env: Mapping[str, str], product: str) -> Path:
    return user_home(env) / ".gemini" / product


def config_dir(env: Mapping[str, str]) -> Path:
    return data_dir(env, "config")


def hooks_file(env: Mapping[str, str]) -> Path:
    return config_dir(env) / "hooks.json"


def sidecar_manifest(env: Mapping[str, str]) -> Path:
    return config_dir(env) / "sidecars" / "axiowl" / "sidecar.json"


def database(data: Path, conversation_id: str) -> Path:
    return data / "conversations" / f"{conversation_id}.db"


def transcript(data: Path, conversation_id: str) -> Path:
    """The full one: its sibling `transcript.jsonl` cuts long texts short."""
    return data / f"brain/{conversation_id}/.system_generated/logs/transcript_full.jsonl"


def data_dir_of(artifacts_dir: object) -> Path | None:
    """The data directory above `<data>/brain/<id>`. Only its name tells the products apart."""
    return Path(artifacts_dir).parent.parent if isinstance(artifacts_dir, str) else None
