"""The open VS Code windows, as their bridges describe them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from axiowl.model import Condition, Waiting
from axiowl.providers.edge import Presence
from axiowl.providers.plumbing.bridge import roster
from axiowl.providers.plumbing.fields import dig, items_at, text_at
from axiowl.providers.plumbing.folders import usual_spelling
from axiowl.providers.plumbing.patience import wait_for

KIND = "vscode"
BYPASSING_LEVELS = ("autoApprove", "autopilot")

NOT_OPEN = Presence(
    Condition.CLOSED,
    "no VS Code window with the AxiOwl extension has its workspace open",
)
_OPEN_TWICE = Presence(
    Condition.INACTIVE,
    "several VS Code windows could hold it, and writing through the wrong one would fork its "
    "history; close all but one",
)


class Window(NamedTuple):
    address: str
    pid: int  # of its extension host
    chats: Path  # the folder in which it stores its chats
    folders: tuple[str, ...]
    opened_at: float
    approves_all: bool  # the setting that bypasses approvals in every chat
    saving: bool  # False while its files may stay as they are for hours
    facts: object

    @property
    def workspace(self) -> str | None:
        return next(iter(self.folders), None)

    def presence(
        self, session_id: str, stored: Condition, stored_level: str | None = None, hold: str = ""
    ) -> Presence:
        """What the bridge last saw of a chat outranks its file, which VS Code saves late."""
        seen = dig(self.facts, "seen", session_id)
        level = text_at(seen, "level") or stored_level
        bypassed = self.approves_all or (None if level is None else level in BYPASSING_LEVELS)
        condition = _CONDITIONS.get(text_at(seen, "condition"), stored)
        detail = (
            _IN_A_TURN.get(condition)
            or hold
            or text_at(seen, "detail")
            or text_at(self.facts, "in_use")
        )
        waiting = Waiting.SESSION_NOT_READY if detail else None
        return Presence(condition, detail, waiting, bypassed, handle=self.address)


_CONDITIONS = {c.value: c for c in (Condition.BUSY, Condition.BLOCKED)}
_IN_A_TURN = {
    Condition.BUSY: "the chat is in a turn, and takes mail when that ends",
    Condition.BLOCKED: "the chat waits for an answer in VS Code, which a message would cancel",
}


def open_windows(patience: float = 0) -> list[Window]:
    """Those that answer. One that is slow to is waited for up to `patience` seconds."""
    if patience:
        wait_for(lambda: all(dig(b.facts, "chats") for b in roster.running(KIND)), patience)
    return [
        Window(
            bridge.address,
            bridge.pid,
            Path(chats),
            tuple(usual_spelling(str(folder)) for folder in items_at(bridge.facts, "folders")),
            opened if isinstance(opened := dig(bridge.facts, "opened_at"), int | float) else 0,
            dig(bridge.facts, "approves_all") is True,
            dig(bridge.facts, "not_saving") is not True,
            bridge.facts,
        )
        for bridge in roster.running(KIND)
        if (chats := text_at(bridge.facts, "chats"))
    ]


def showing(windows: Sequence[Window], workspace: str | Path) -> list[Window]:
    """The windows that have this folder open."""
    wanted = Path(workspace).resolve()
    return [w for w in windows if any(Path(folder).resolve() == wanted for folder in w.folders)]


def out_of_reach(candidates: Sequence[Window]) -> Presence | None:
    """Why a chat that these windows could hold cannot be written to, if it cannot."""
    if len(candidates) == 1:
        return None
    return _OPEN_TWICE if candidates else NOT_OPEN
