"""What a harness needs installed, as data. `axiowl.setup` applies, checks and removes it."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

# Messaging and read-only tools. Those that create, rename or register still ask the user.
PRE_APPROVED_TOOLS = (
    "axiowl_whoami",
    "axiowl_list_agents",
    "axiowl_send_message",
    "axiowl_message_status",
    "axiowl_wait",
    "axiowl_list_pending",
    "axiowl_fetch_message",
    "axiowl_ack",
    "axiowl_discover",
    "axiowl_status",
    "axiowl_list_nodes",
)


class Site(NamedTuple):
    """The installation to integrate. Harnesses strip environments, so all of it is absolute."""

    env: Mapping[str, str]
    state_root: Path
    mcp_command: Sequence[str]
    socket_prefix: str


class Consent(NamedTuple):
    """A change that is made only after this question gets a yes."""

    question: str
    bypass: bool = False  # only the bypass question or --accept-bypassed answers it, never --yes


class SetKey(NamedTuple):
    """Set one key in a JSON (comments allowed) or TOML file, chosen by its suffix."""

    file: Path
    path: tuple[str, ...]
    value: Any
    why: str
    consent: Consent | None = None
    keep_existing: bool = False  # a value that is there already stays


class AddItem(NamedTuple):
    """Add one item to a list in such a file, leaving the other items alone."""

    file: Path
    path: tuple[str, ...]
    value: Any
    why: str
    consent: Consent | None = None


class OwnFile(NamedTuple):
    """A whole file that is AxiOwl's."""

    file: Path
    content: bytes
    why: str
    consent: Consent | None = None


class RunOnce(NamedTuple):
    """A change that only the harness's own program can make."""

    apply: Sequence[str]
    undo: Sequence[str]
    present: bool
    why: str
    consent: Consent | None = None


Change = SetKey | AddItem | OwnFile | RunOnce


class Severity(StrEnum):
    OK = "ok"
    NOTE = "note"
    PROBLEM = "problem"


class Finding(NamedTuple):
    """A line of `doctor`. It holds no secret and no message text."""

    severity: Severity
    what: str
    fix: str = ""


class Integration:
    title: ClassVar[str]
    tested_version: ClassVar[str]
    stand_in_only: ClassVar[str] = ""  # those of its programs that no test has met

    def present(self, env: Mapping[str, str]) -> bool:
        """Whether the harness seems to be installed for this user."""
        raise NotImplementedError

    def version_command(self, env: Mapping[str, str]) -> Sequence[str] | None:
        """A command whose output holds the installed version, if there is one."""
        return None

    def changes(self, site: Site) -> Sequence[Change]:
        """Everything that must be in place. Reads files, and writes none."""
        raise NotImplementedError

    def findings(self, site: Site) -> Sequence[Finding]:
        """Checks beyond "is each change in place"."""
        return ()
