"""What an install has put in place, kept so that it can be replaced or taken out again."""

import time
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from axiowl import __version__, paths
from axiowl.errors import AxiOwlError
from axiowl.system import files
from axiowl.team.overview import INSTALLED_FOLDER


class Setting(BaseModel):
    """A key that was set, or an item that was added to a list."""

    kind: Literal["key", "item"]
    path: tuple[str, ...]
    value: Any
    replaced: list[Any] = []  # the value that stood there before, if one did
    required: bool = False  # the harness wants it in any such file, whatever else that holds


class EditedFile(BaseModel):
    settings: list[Setting] = []
    containers: list[tuple[str, ...]] = []  # the tables and lists made to hold them
    fingerprint: str = ""  # of its settings before the first install
    created: bool = False
    blank: str | None = None  # its content, if it held nothing before


class WholeFile(BaseModel):
    sha256: str
    replaced: Path | None = None  # the backup of what stood there before


class Record(BaseModel):
    format: Literal[1] = 1
    axiowl_version: str = __version__
    first_installed_at: float = Field(default_factory=time.time)
    mcp_command: list[str] = []
    edited: dict[Path, EditedFile] = {}
    whole: dict[Path, WholeFile] = {}
    folders: list[Path] = []
    undo_commands: list[list[str]] = []


def file_of(name: str) -> Path:
    return paths.state_root() / INSTALLED_FOLDER / f"{name}.json"


def load(name: str) -> Record:
    content = files.read(file_of(name))
    try:
        return Record() if content is None else Record.model_validate_json(content)
    except ValidationError:
        raise AxiOwlError(
            f"{file_of(name)} is damaged, or was written by a newer AxiOwl",
            "Upgrade AxiOwl, or delete that file and run `axiowl install`.",
        ) from None


def save(name: str, record: Record) -> None:
    content = record.model_dump_json(indent=2).encode() + b"\n"
    if content != files.read(file_of(name)):
        files.replace(file_of(name), content)
