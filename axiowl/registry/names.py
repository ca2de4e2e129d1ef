"""How names are spelled, compared and made up."""

import re
import unicodedata
from collections.abc import Callable

from axiowl import settings
from axiowl.errors import UsageError

_UNPRINTABLE = ("Cc", "Cs", "Zl", "Zp")


def key_of(name: str) -> str:
    """What is compared: no case, outer spaces or Unicode normal form."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold()).strip()


def checked(name: str) -> str:
    """A name that a person gave, ready to store."""
    name, limit = name.strip(), settings.current().max_name_length
    if not name:
        raise UsageError("the name is empty", "Give a name such as `api`.")
    if len(name) > limit:
        raise UsageError(
            f"the name is longer than {limit} characters (max_name_length)", "Shorten it."
        )
    if any(unicodedata.category(char) in _UNPRINTABLE for char in name):
        raise UsageError(f"the name {name!r} holds control characters", "Leave them out.")
    if "@" in key_of(name):
        raise UsageError(f"the name {name!r} holds @, which means NAME@NODE", "Leave it out.")
    return name


def tidied(title: str | None) -> str | None:
    """A title from a harness or another node, as one bounded line."""
    limit = settings.current().max_name_length
    line = " ".join((title or "")[: limit * 4].split())[:limit]
    if not line.isprintable():
        line = "".join(char for char in line if unicodedata.category(char) not in _UNPRINTABLE)
    return line.strip() or None


def made_up(family: str, session_id: str, is_taken: Callable[[str], bool]) -> str:
    """A name like `codex-1a2b3c4d`, lengthened until it is free."""
    unique_part = re.split("[/_]", session_id.strip("/_"))[-1]  # past a scheme or a prefix
    letters = "".join(filter(str.isalnum, unique_part))
    for length in range(8, len(letters)):
        if not is_taken(name := f"{family}-{letters[:length]}"):
            return name
    return f"{family}-{letters}"
