"""`worker`."""

import os
import sys

import click

from axiowl import paths, settings
from axiowl.cli import output, shell
from axiowl.cli.status import describe_worker
from axiowl.errors import AxiOwlError
from axiowl.providers.plumbing.patience import wait_for
from axiowl.system import processes
from axiowl.system import worker as process

_PATIENCE = 30.0


@click.group()
def worker() -> None:
    """Control the worker, which otherwise starts by itself."""


@worker.command("run")
def run_worker() -> None:
    """Run it in the foreground, as under a service manager."""
    if shell.is_an_agents():
        raise AxiOwlError(
            "this is an agent's shell, and its harness would take the worker's mail for its own",
            "Use `axiowl worker start`.",
        )
    sys.exit(
        processes.replace_self(processes.python_module(process.MODULE), env=os.environ, cwd=None)
    )


@worker.command()
@output.json_option
def start() -> None:
    """Start it in the background, and wait until it is ready."""
    settings.current()
    process.ensure_running()
    wait_for(lambda: "pid" in process.describe() or not process.is_running(), _PATIENCE)
    if "pid" not in process.describe():
        raise AxiOwlError("the worker did not start", f"{paths.log_file(process.LOG)} says why.")
    _show_worker()


@worker.command()
@output.json_option
def stop() -> None:
    """Let it finish the writes in flight, and end it."""
    if process.is_running():
        process.ask_to_stop()
    # Waiting mail may bring a new worker at once, and its start clears the request.
    request = paths.run_file(process.STOP)
    if not wait_for(lambda: not (process.is_running() and request.exists()), _PATIENCE):
        raise AxiOwlError("the worker did not stop", "`axiowl worker status` gives its pid.")
    _show_worker()


@worker.command("status")
@output.json_option
def worker_status() -> None:
    """Say whether it runs."""
    _show_worker()


def _show_worker() -> None:
    output.show(process.describe(), lambda shown: output.fields(("Worker", describe_worker(shown))))
