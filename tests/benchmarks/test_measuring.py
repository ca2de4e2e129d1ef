"""The benchmarks' own arithmetic and checks. Nothing here is timed."""

import json
import math
import re

import click
import pytest

from axiowl.cli.main import cli
from axiowl.mcp.tools import TOOLS
from benchmarks.measures import NAMES, wake
from benchmarks.plumbing import sweep_cases
from benchmarks.plumbing.figures import Figure, at_least_times, at_most, at_most_over, at_most_times
from benchmarks.plumbing.machine import check_once
from benchmarks.plumbing.timing import interleave
from tests.rig.programs import REPOSITORY


@pytest.mark.parametrize(
    ("value", "baseline", "target", "met"),
    [
        (49, None, at_most(50), True),
        (51, None, at_most(50), False),
        (119, 100, at_most_times(1.2), True),
        (121, 100, at_most_times(1.2), False),
        (201, 100, at_least_times(2), True),
        (199, 100, at_least_times(2), False),
        (54, 40, at_most_over(15), True),
        (56, 40, at_most_over(15), False),
        (50, math.inf, at_most_times(0.5), True),
        (math.inf, math.inf, at_most_times(0.5), False),
        (5, -2, at_most_times(0.5), False),
    ],
)
def test_a_verdict_follows_from_the_figure(value, baseline, target, met):
    figure = Figure("it", value, "ms", "the other", baseline, target)
    assert json.loads(json.dumps(figure.as_json(), allow_nan=False))["met"] is met
    assert str(figure).endswith("met]" if met else "MISSED]")


def test_every_round_runs_each_arm_and_the_warm_up_is_dropped():
    calls = []
    arms = {name: lambda name=name: calls.append(name) or calls.count(name) for name in "abc"}
    assert interleave(arms, 3, rest=0) == {name: [2, 3, 4] for name in "abc"}
    rounds = [tuple(calls[at : at + 3]) for at in range(0, 12, 3)]
    assert all(sorted(order) == list("abc") for order in rounds)
    assert len(set(rounds)) > 1


@pytest.mark.parametrize("arrived", [["a"], ["a", "b", "b"], ["a", "a"], ["a", "b", "c"]])
def test_a_lost_doubled_or_stray_message_breaks_a_measure(arrived):
    check_once(["a", "b"], ["b", "a"])
    with pytest.raises(AssertionError):
        check_once(["a", "b"], arrived)


def test_wake_is_judged_against_the_faster_of_hcoms_rows():
    medians = {wake.DIRECT: 40, wake.MCP: 54, wake.HCOM: 2000, wake.TUNED: 100}
    times = {
        (name, route): [ms] for name in (wake.CLAUDE, wake.CODEX) for route, ms in medians.items()
    }
    verdicts = {figure.what: figure.met for figure in wake.figures(wake.IDLE, times)}
    assert verdicts["Codex, idle: AxiOwl"] is True
    assert verdicts["Codex, idle: what AxiOwl adds"] is True
    assert verdicts["Codex, idle: outright"] is False
    assert verdicts["Claude Code, idle: outright"] is None


def commands(group, above=""):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, f"{above}{name} ")
        else:
            yield above + name


def test_every_command_and_tool_is_timed():
    timed = [case.lines[-1] for case in sweep_cases.CASES] + list(sweep_cases.ELSEWHERE)
    untimed = [
        name
        for name in (*commands(cli), *TOOLS)
        if not any(re.match(f"{name}( |$)", line) for line in timed)
    ]
    assert not untimed, "add them to benchmarks/plumbing/sweep_cases.py"


def test_a_whole_run_takes_every_measure():
    modules = (REPOSITORY / "benchmarks" / "measures").glob("[a-z]*.py")
    assert sorted(NAMES) == sorted(module.stem for module in modules)
