"""Keeping a message from invoking a skill or plugin, as `$name` does when a user types it."""

import re
from collections.abc import Callable, Collection

_JOINER = "\u2060"  # takes no space, and ends a name for Codex
_NAME = re.compile(r"\$(?=([A-Za-z0-9_:-]+))")
_LINK = re.compile(r"(?<=\[)[$@](?=[A-Za-z0-9_:-]+\]\s*\()")  # as in [$name](path)


def escaped(text: str, skills: Callable[[], Collection[str] | None]) -> str:
    """`text` with a word joiner in each mention. `$HOME` and the like are left as they are.

    `skills` gives the names of the installed ones, or None if they are not known.
    """
    text = _LINK.sub(rf"\g<0>{_JOINER}", text)
    if not _NAME.search(text):
        return text
    names = skills()
    return _NAME.sub(lambda at: f"${_JOINER}" if names is None or at[1] in names else "$", text)


def is_same(written: str, text: str) -> bool:
    """Whether `written` is `text`, escaped or not."""
    return written.replace(_JOINER, "") == text.replace(_JOINER, "")
