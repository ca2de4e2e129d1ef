"""A short soak, and proof that its checker can fail."""

import json
import subprocess
import sys

import pytest

from benchmarks.soak.checker import Send, faults
from tests.rig import programs


@pytest.mark.harness
@pytest.mark.timeout(900)
def test_a_short_seeded_soak_finds_no_fault():
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks.soak", "--messages", "2000", "--kills", "20"],
        cwd=programs.REPOSITORY,
        env=programs.HOST_ENVIRONMENT,  # for `unshare` and `mount`; the soak makes its own sandbox
        capture_output=True,
        check=False,
    )
    assert done.returncode == 0, (done.stdout + done.stderr).decode()
    verdict = json.loads(done.stdout)
    assert verdict["states"]["accepted_by_provider"] > 1950
    assert verdict["done"]["killed workers"] + verdict["done"]["killed senders"] == 20


@pytest.fixture
def run():
    sends = [Send("cli", number, "api", "receipt", f"id{number}") for number in range(3)]
    row = {"state": "accepted_by_provider", "proof": "turn", "notice": False, "to": "api"}
    history = [row | {"message_id": send.message_id, "body": send.body} for send in sends]
    return sends, history, {"api": [f"header\n{send.body}\nfooter" for send in sends]}


def lose(history, held, **row):
    held["api"].pop(1)
    history[1].update(row)


@pytest.mark.parametrize(
    ("plant", "fault"),
    [
        (lambda history, held: held["api"].append(held["api"][-1]), "doubled"),
        (lambda history, held: lose(history, held), "lost, and called delivered"),
        (lambda history, held: (lose(history, held), history.pop(1)), "lost"),
        (
            lambda history, held: lose(history, held, state="unknown", proof="none"),
            "lost in silence",
        ),
        (
            lambda history, held: lose(history, held, state="accepted_by_axiowl", proof="none"),
            "stuck",
        ),
        (lambda history, held: held["api"].insert(0, held["api"].pop(1)), "out of order"),
        (lambda history, held: held.update(web=[held["api"].pop()]), "misdelivered"),
        (lambda history, held: history[0].update(state="failed"), "called undelivered"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_checker_catches_each_planted_fault(run, plant, fault):
    sends, history, held = run
    assert faults(sends, history, held) == []
    plant(history, held)
    assert [found.split(":")[0] for found in faults(sends, history, held)] == [fault]
