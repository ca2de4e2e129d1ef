"""A session's folder, and what its `workspace.yaml` says."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from axiowl.errors import AxiOwlError
from axiowl.providers.edge import Problem, Session, Target
from axiowl.providers.plumbing import jsonl
from axiowl.providers.plumbing.fields import time_at
from axiowl.providers.plumbing.recognising import is_session_id
from axiowl.providers.plumbing.user_home import user_home

PROVIDER = "copilot_cli"
FAMILY = PROGRAM = "copilot"
SESSIONS = "session-state"
RECORD = "workspace.yaml"
TRANSCRIPT = "events.jsonl"


class Workspace(NamedTuple):
    name: str | None
    user_named: bool
    cwd: str | None
    branch: str | None
    client: str
    created_at: float | None

    @property
    def is_vscodes(self) -> bool:
        """VS Code runs Copilot too, and keeps its sessions in the same place."""
        return self.client.startswith("vscode")


def copilot_home(env: Mapping[str, str]) -> Path:
    return Path(env.get("COPILOT_HOME") or user_home(env) / ".copilot")


def folder_of(target: Target) -> Path:
    if not is_session_id(target.session_id):
        raise AxiOwlError(
            "that is not the id of a Copilot session", "Run `axiowl registry rebind`."
        )
    return target.home.path / SESSIONS / target.session_id


def transcript_of(target: Target) -> Path:
    return folder_of(target) / TRANSCRIPT


def record_of(target: Target) -> Workspace:
    try:
        return read(folder_of(target))
    except (OSError, ValueError) as error:
        raise AxiOwlError(
            f"Copilot's record of the session cannot be read: {error}",
            "If the session was deleted, send to another one.",
        ) from None


def read(folder: str | Path) -> Workspace:
    """Raises OSError if the record is missing, and ValueError if it is damaged."""
    import yaml

    # The base loader leaves every value text: a session may be called `no` or `1.10`.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        record = yaml.load(Path(folder, RECORD).read_bytes(), loader)
    except (yaml.YAMLError, RecursionError):  # its words would quote the first prompt
        raise ValueError("it is not YAML") from None
    if not isinstance(record, dict):
        raise ValueError("it holds no session record")
    text = {key: value for key, value in record.items() if isinstance(value, str) and value}
    return Workspace(
        text.get("name"),
        text.get("user_named") == "true",
        text.get("cwd"),
        text.get("branch"),
        text.get("client_name", ""),
        time_at(text, "created_at") or None,
    )


def as_session(folder: Path, record: Workspace, active_at: float | None = None) -> Session:
    first_line = (record.name or "").strip().partition("\n")[0]  # unnamed, it is the first prompt
    return Session(
        PROVIDER,
        folder.name,
        title=first_line or None,
        workspace=record.cwd,
        branch=record.branch,
        transcript=str(folder / TRANSCRIPT),
        active_at=active_at,
    )


def _stat(folder: str, name: str) -> os.stat_result | None:
    try:
        return os.stat(f"{folder}{os.sep}{name}")  # noqa: PTH116 (a rescan is little but this)
    except (FileNotFoundError, NotADirectoryError):
        return None


def stored(home: Path, since: float) -> Iterator[Session | Problem]:
    if not (home / SESSIONS).is_dir():
        return
    with os.scandir(home / SESSIONS) as entries:
        for entry in entries:
            try:
                if found := _changed(entry.path, since):
                    yield found
            except (OSError, ValueError) as error:
                yield Problem(str(Path(entry.path, RECORD)), str(error))


def _changed(folder: str, since: float) -> Session | None:
    described, spoken = _stat(folder, RECORD), _stat(folder, TRANSCRIPT)
    if not described or max(map(jsonl.changed_at, (described, spoken or described))) < since:
        return None
    record = read(folder)
    # Every start of Copilot leaves a folder, even if nothing was said in it.
    if record.is_vscodes or not (spoken or record.user_named):
        return None
    return as_session(Path(folder), record, (spoken or described).st_mtime)
