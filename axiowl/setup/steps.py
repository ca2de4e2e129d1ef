"""One line of what an install or uninstall does, or would do."""

from enum import StrEnum
from typing import NamedTuple

from axiowl.providers.integration import PRE_APPROVED_TOOLS, Consent

CHANGED_SINCE = "it has been changed since the install; delete it yourself if it should go"


class Action(StrEnum):
    ADD = "add"
    UPDATE = "update"
    REMOVE = "remove"
    RESTORE = "restore"
    RUN = "run"
    LEAVE = "leave"
    FAIL = "fail"


class Step(NamedTuple):
    """It never holds a value from the user's own settings, which may be a secret."""

    action: Action
    where: str  # a file, or a command line
    what: str = ""
    why: str = ""  # for a failure, its fix
    consent: Consent | None = None
    backup: str | None = None

    @property
    def is_change(self) -> bool:
        return self.action not in (Action.LEAVE, Action.FAIL)

    @property
    def is_approval(self) -> bool:
        return any(tool in self.what for tool in PRE_APPROVED_TOOLS)
