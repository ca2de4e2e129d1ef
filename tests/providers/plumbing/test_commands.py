import os

import pytest

from axiowl.errors import AxiOwlError, UsageError
from axiowl.providers.plumbing.commands import run_to_end, same_conversation

pytestmark = pytest.mark.posix


def test_a_command_gets_its_input_and_is_not_waited_for_beyond_its_exit():
    assert run_to_end(["sh", "-c", "cat; sleep 600 &"], env=os.environ, stdin="é\n") == "é\n"


@pytest.mark.parametrize(
    ("argv", "seconds", "cause"),
    [
        (["sh", "-c", "echo no login >&2; exit 4"], 60, "status 4: no login"),
        (["sleep", "600"], 0.1, "did not finish in 0.1 s"),
        (["absent"], 60, "could not run `absent`"),
    ],
)
def test_a_command_that_fails_says_how(argv, seconds, cause):
    with pytest.raises(AxiOwlError, match=cause):
        run_to_end(argv, env=os.environ, seconds=seconds)


def vet(line):
    return same_conversation(line.split(), "ID", selectors=("--resume", "-r"), switches=("-c",))


@pytest.mark.parametrize("line", ["--resume other", "--resume=other", "-rother", "-r", "-c", "-cp"])
def test_arguments_that_lead_to_another_conversation_are_refused(line):
    with pytest.raises(UsageError, match="another conversation"):
        vet(f"--model m {line}")


@pytest.mark.parametrize("line", ["", "--resume ID", "--resume=ID", "-rID"])
def test_other_arguments_are_kept(line):
    assert vet(f"--model m {line} -- -c") == ["--model", "m", "--", "-c"]
