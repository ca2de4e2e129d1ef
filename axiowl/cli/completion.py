"""Shell completion of agent names."""

import os
import re
from contextlib import suppress

import click

from axiowl import paths
from axiowl.errors import AxiOwlError


def agent_names(_ctx: click.Context, _param: click.Parameter, typed: str) -> list[str]:
    from axiowl.registry import names
    from axiowl.team import roster

    found = []
    with suppress(AxiOwlError):
        if paths.database().exists():
            known = (agent.label for agent in roster.list_agents(refresh=False).agents)
            found = [name for name in known if names.key_of(name).startswith(names.key_of(typed))]
    if os.environ.get("_AXIOWL_COMPLETE") == "bash_complete":
        return [_for_bash(name) for name in found]
    return found


def _for_bash(name: str) -> str:
    """Bash puts a completion on the line as it is, and a title is a model's words."""
    words = os.environ["COMP_WORDS"].split("\n")
    opening = "".join(words[int(os.environ["COMP_CWORD"]) :][:1])[:1]
    if opening == "'":
        quoted = name.replace("'", r"'\''")
    elif opening == '"':
        quoted = re.sub(r'[\\"$`]', r"\\\g<0>", name).replace("!", r'"\!"')
    else:
        quoted = re.sub(r"[^\w@.,/+\-\x80-\U0010ffff]", r"\\\g<0>", name)
    return quoted.replace("\\", "\\\\")  # click's script reads it without `-r`


def keep_commas_in_fish() -> None:
    """click's script cuts a name at its first comma, and what is left may be another agent's."""
    from click.shell_completion import FishComplete

    script = FishComplete.source_template
    FishComplete.source_template = script.replace('string split ","', 'string split --max 1 ","')
