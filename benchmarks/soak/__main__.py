"""`python -m benchmarks.soak [--messages N] [--kills N] [--seed N]`. Needs Linux."""

import json
import os
import sys

import click

from benchmarks.soak.run import Soak
from tests.rig import Sandbox, programs


@click.command()
@click.option("--messages", default=100_000)
@click.option("--kills", default=1000)
@click.option("--seed", default=1)
@click.option("--unshared", is_flag=True, hidden=True)
def main(messages: int, kills: int, seed: int, unshared: bool) -> None:
    if not unshared:  # a mount namespace, so that the small disk is nobody else's business
        programs.LIBFAKETIME.path()
        programs.GCC.path()
        as_root = ["--map-root-user"] if os.geteuid() else []
        again = [sys.executable, "-m", "benchmarks.soak", *sys.argv[1:], "--unshared"]
        os.execvp("unshare", ["unshare", "--mount", *as_root, *again])
    with Sandbox() as sandbox:
        soak = Soak(sandbox, messages, kills, seed)
        try:
            verdict = soak.run()
        finally:
            soak.disk.close()
    click.echo(json.dumps(verdict | {"faults": verdict["faults"][:50]}, indent=2))
    sys.exit(bool(verdict["faults"]))


main()
