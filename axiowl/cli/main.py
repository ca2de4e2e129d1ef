"""The entry point. Commands load only when named, because agents pay for start-up on every send."""

import gc
import os
from importlib import import_module
from typing import Any

import click

from axiowl import __version__
from axiowl.cli import output
from axiowl.errors import AxiOwlError, UsageError
from axiowl.system import console

_COMMANDS = {
    "ack": "reading",
    "create": "lifecycle",
    "discover": "discovering",
    "doctor": "doctor",
    "external": "controls",
    "inbox": "reading",
    "install": "setup",
    "launch": "lifecycle",
    "list": "listing",
    "mcp": "services",
    "node": "nodes",
    "policy": "controls",
    "prune": "controls",
    "registry": "registry",
    "relay-session": "nodes",
    "rename": "lifecycle",
    "resolve": "controls",
    "send": "sending",
    "status": "status",
    "ui": "ui",
    "uninstall": "setup",
    "version": "services",
    "wait": "sending",
    "worker": "worker",
}


class _LazyCommands(dict[str, Any]):
    """Holds each command's module name until click asks for the command itself."""

    def get(self, name: str, default: Any = None) -> Any:
        if name not in self:
            return default
        found = vars(import_module(f"axiowl.cli.{self[name]}")).values()
        return next(c for c in found if isinstance(c, click.Command) and c.name == name)


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except AxiOwlError as error:
            failure = error
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except UnicodeEncodeError:
            failure = UsageError("an argument is not UTF-8 text", "Check the terminal's encoding.")
        except Exception as error:
            if os.environ.get("AXIOWL_DEBUG"):
                raise
            step = (
                ""
                if isinstance(error, OSError)
                else "Set AXIOWL_DEBUG=1 to see where, and report it."
            )
            failure = AxiOwlError(f"{type(error).__name__}: {error}", step)
        output.report_error(failure)
        raise SystemExit(output.BAD_USAGE if isinstance(failure, UsageError) else output.FAILED)


@click.group(
    "axiowl",
    cls=_Group,
    commands=_LazyCommands(_COMMANDS),
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, message="axiowl %(version)s")
def cli() -> None:
    """Send a message to a named agent session, wake it, and see how far the message got.

    Exit status: 0 accepted or reached, 1 rejected or failed, 2 bad usage, 3 a wait ran out.
    """


def run() -> None:
    colour = console.prepare()
    gc.set_threshold(50_000)  # imports make many objects and no garbage
    if os.environ.get("_AXIOWL_COMPLETE") == "fish_source":
        from axiowl.cli import completion

        completion.keep_commas_in_fish()
    try:
        cli(prog_name="axiowl", color=colour, windows_expand_args=False)
    finally:
        gc.freeze()  # nor is there any point in collecting on the way out
