"""Writes docs/commands.md from the commands themselves: `python -m tests.docs.reference`."""

import click

from axiowl.cli.main import cli
from tests.rig.programs import REPOSITORY

PAGE = REPOSITORY / "docs" / "commands.md"
INTRODUCTION = """\
# Command reference

`python -m tests.docs.reference` generates this page from the commands.
"""


def sections(command, name, parent=None):
    context = click.Context(command, parent, name, terminal_width=96, max_content_width=96)
    if parent is None or not isinstance(command, click.Group):
        context.help_option_names = []
        yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    if isinstance(command, click.Group):
        for child in command.list_commands(context):
            yield from sections(command.get_command(context, child), child, context)


def render():
    return "\n".join([INTRODUCTION, *sections(cli, "axiowl")])


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
