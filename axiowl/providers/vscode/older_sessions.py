"""Copilot sessions from before the agent host, which run inside a window's Copilot extension.

Their history is in Copilot's own store, and they are written to as VS Code's own chats are.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from axiowl.model import Condition
from axiowl.providers.copilot import workspace as copilot
from axiowl.providers.edge import Presence, Problem
from axiowl.providers.plumbing.fields import object_in_file, text_at
from axiowl.providers.plumbing.folders import usual_spelling
from axiowl.providers.plumbing.jsonl import changed_at
from axiowl.providers.plumbing.recognising import is_session_id
from axiowl.providers.vscode import windows
from axiowl.providers.vscode.windows import Window
from axiowl.system.processes import is_running

SCHEME = "copilotcli:/"

# Thousands of the store's sessions are not VS Code's: this spares parsing their YAML.
_MADE_BY_THE_EXTENSION = re.compile(rb"^client_name: ['\"]?vscode['\"]?\s*$", re.MULTILINE)
_LOCK = re.compile(r"inuse\.([0-9]{1,10})\.lock")
_RUN_ELSEWHERE = Presence(
    Condition.INACTIVE, "another process has it open, and a second writer would fork its history"
)


class Older(NamedTuple):
    folder: Path
    title: str | None
    workspace: str | None
    active_at: float

    @property
    def resource(self) -> str:
        return SCHEME + self.folder.name

    @property
    def transcript(self) -> Path:
        return self.folder / copilot.TRANSCRIPT

    def presence(self, opened: Sequence[Window]) -> Presence:
        holders = windows.showing(opened, self.workspace) if self.workspace else []
        if reason := windows.out_of_reach(holders):
            return reason
        locks = filter(None, (_LOCK.fullmatch(file.name) for file in self.folder.glob("inuse.*")))
        if any(is_running(int(lock[1])) and int(lock[1]) != holders[0].pid for lock in locks):
            return _RUN_ELSEWHERE
        return holders[0].presence(self.resource, Condition.OPEN)


def store(env: Mapping[str, str]) -> Path:
    return copilot.copilot_home(env) / copilot.SESSIONS


def stored(env: Mapping[str, str], since: float) -> Iterator[Older | Problem]:
    try:
        names = os.listdir(store(env))  # noqa: PTH208 (a rescan is little but this)
    except OSError:
        return  # Copilot's own discovery reports a store that cannot be read
    for folder in map(store(env).joinpath, names):
        try:
            if found := _read(folder, since):
                yield found
        except (OSError, ValueError) as error:
            yield Problem(str(folder), str(error))


def find(env: Mapping[str, str], resource: str) -> Older | None:
    name = resource.removeprefix(SCHEME)
    try:
        return _read(store(env) / name, 0) if name != resource and is_session_id(name) else None
    except (OSError, ValueError):
        return None


def _read(folder: Path, since: float) -> Older | None:
    try:
        spoken = (folder / copilot.TRANSCRIPT).stat()
        if max(changed_at(spoken), changed_at(folder.stat())) < since:
            return None
        if not _MADE_BY_THE_EXTENSION.search((folder / copilot.RECORD).read_bytes()):
            return None
    except (FileNotFoundError, NotADirectoryError):
        return None
    session = copilot.as_session(folder, copilot.read(folder))
    notes = object_in_file(folder / "vscode.metadata.json")
    # A session in a worktree runs there, and belongs to the window of its repository.
    workspace = (
        text_at(notes, "worktreeProperties", "repositoryPath")
        or text_at(notes, "workspaceFolder", "folderPath")
        or session.workspace
    )
    title = text_at(notes, "customTitle") or session.title
    return Older(folder, title, workspace and usual_spelling(workspace), spoken.st_mtime)
