"""Spelling a hook's command for Windows, where Antigravity passes quotation marks on as text."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path

from axiowl.providers.integration import Site
from axiowl.providers.plumbing.hook_command import hook_argv
from axiowl.providers.plumbing.user_home import user_home

_NEEDS_QUOTES = re.compile(r'[\s"&|<>^()%,;=]')


def hook_words(site: Site, event: str) -> list[str]:
    """The usual words, but with no need of quotes where there is another spelling."""
    root, home = site.state_root, user_home(site.env)
    # The hook expands `~`. A short name would make it look like another state root.
    if needing_quotes([str(root)]) and root.is_relative_to(home):
        site = site._replace(state_root=Path("~") / root.relative_to(home))
    python, *args = hook_argv(site, "antigravity", event)
    return [_short_name(python) if needing_quotes([python]) else python, *args]


def needing_quotes(words: Sequence[str]) -> list[str]:
    return list(filter(_NEEDS_QUOTES.search, words))


def _short_name(program: str) -> str:
    """With its folders' 8.3 names, where the volume keeps any."""
    if sys.platform == "win32":
        from axiowl.system import win32

        program = str(win32.short_path(Path(program).parent) / Path(program).name)
    return program
