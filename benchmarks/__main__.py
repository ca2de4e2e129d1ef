"""`python -m benchmarks [NAME...]`: take the measures, and print each figure with its target."""

import json
import signal
import sys
import time
import traceback
from contextlib import closing
from importlib import import_module

import click

from benchmarks.measures import NAMES
from benchmarks.plumbing import host, installation
from benchmarks.plumbing.timing import Effort
from tests.rig import network

# Commands are timed without a time-out of their own, since Python would then poll for their exit.
_LONGEST_MEASURE = 30 * 60


def _give_up(*_: object) -> None:
    raise TimeoutError(f"the measure took over {_LONGEST_MEASURE} s")


def take(name: str, effort: Effort) -> dict:
    """Print a measure's figures as they come. One that breaks does not stop the next."""
    module = import_module(f"benchmarks.measures.{name}")
    click.secho(f"\n{name}: {module.__doc__.splitlines()[0]}", bold=True)
    started, figures, error = time.monotonic(), [], None
    signal.alarm(_LONGEST_MEASURE)
    try:
        with closing(module.measure(effort)) as measuring:
            for figure in measuring:
                click.secho(f"  {figure}", fg="red" if figure.met is False else None)
                figures.append(figure.as_json())
    except Exception:
        error = traceback.format_exc()
        click.secho(f"  BROKE\n{error}", fg="red")
    signal.alarm(0)
    seconds = round(time.monotonic() - started)
    click.echo(f"  ({seconds} s)")
    return {"figures": figures, "error": error, "seconds": seconds}


@click.command(epilog=f"Measures: {', '.join(NAMES)}.")
@click.argument("names", metavar="[NAME]...", nargs=-1, type=click.Choice(NAMES))
@click.option("--json", "report", type=click.File("w", lazy=False), help="Also write to this file.")
@click.option("--rounds", type=click.IntRange(1), help="Repeat each timing this often.")
@click.option("--quick", is_flag=True, help="Few rounds on small inputs, to see that it works.")
def main(names: tuple[str, ...], report, rounds: int | None, quick: bool) -> None:
    """Time AxiOwl, installed as users get it, beside its baselines and hcom.

    A missed target is reported. Only a measure that breaks makes the exit status 1.
    """
    effort = Effort(rounds or (3 if quick else None), quick)
    signal.signal(signal.SIGALRM, _give_up)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that sandboxes are torn down
    with installation.installed():
        facts = host.describe() | {"Effort": str(effort)}
        for label, fact in facts.items():
            click.echo(f"{label:<11}{fact}")
        network.go_offline()
        results = {name: take(name, effort) for name in names or NAMES}

    verdicts = [figure["met"] for result in results.values() for figure in result["figures"]]
    broken = [name for name, result in results.items() if result["error"]]
    click.echo(f"\nTargets: {verdicts.count(True)} met, {verdicts.count(False)} missed.")
    if report:
        json.dump({"host": facts, "measures": results}, report, indent=1, allow_nan=False)
    if broken:
        sys.exit(f"Broke: {', '.join(broken)}")


if __name__ == "__main__":
    main(prog_name="python -m benchmarks")
