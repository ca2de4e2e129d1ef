"""The holder, with small shell programs in the place of a harness."""

import os
import sys

import psutil
import pytest

from axiowl.errors import AxiOwlError
from axiowl.providers.edge import NotNow
from axiowl.providers.plumbing import holder
from tests.rig import eventually

pytestmark = pytest.mark.posix

STARTER = """
import os, sys
from axiowl.providers.plumbing import holder
with holder.resume("test", "one", ["cat"], env=os.environ, cwd=".") as run:
    if sys.argv[1] == "kept":
        run.keep()
    print(run.id, flush=True)
    os._exit(0)
"""


@pytest.fixture
def resume(sandbox):
    def resume(script="cat", session_id="one", **options):
        argv = ["sh", "-c", script]
        return holder.resume(
            "test", session_id, argv, env=os.environ, cwd=sandbox.workspace, **options
        )

    return resume


def is_held():
    return holder.is_held("test", "one")


def test_the_edge_reads_what_the_program_printed_and_how_it_exited(resume):
    text = "naïve 🦉\r\n" * 30_000
    with resume("cat; echo first >&2; echo it broke >&2; exit 3") as run:
        run.send(text, close=True)
    later = holder.Run(run.id)
    eventually(later.ended)
    assert (later.exit_status(), later.complaint()) == (3, "it broke")
    assert later.output() == text
    assert not is_held()


def test_stdin_stays_open_until_the_program_prints_the_end_of_its_turn(resume):
    mark = {}
    with resume(until=[{"type": "result", "of": {"id": 2}}]) as run:
        run.keep()
        run.send('{"type": "result", "of": {"id": 1}}\n')
        assert eventually(lambda: run.rows(mark)) == [{"type": "result", "of": {"id": 1}}]
        run.send('{"type": "result", "of": {"id": 2, "more": 0}}\n')
    eventually(run.ended)
    assert (run.exit_status(), len(run.rows(mark))) == (0, 1)


def test_a_program_that_stays_silent_has_its_stdin_closed(resume):
    with resume(quiet_seconds=0.1) as run:
        run.keep()
    eventually(run.ended)
    assert run.exit_status() == 0


def test_a_held_session_is_not_resumed_again_but_another_is(resume, sandbox):
    with resume():
        with pytest.raises(NotNow), resume("touch second"):
            pass
        with resume(session_id="../two"):
            assert sorted(holder.held_sessions("test")) == ["../two", "one"]
    assert not (sandbox.workspace / "second").exists()
    assert holder.held_sessions("test") == []


def test_a_kept_program_outlives_its_starter(sandbox):
    run = holder.Run(sandbox.run(sys.executable, "-c", STARTER, "kept", check=True).stdout.strip())
    run.send("still here", close=True)
    eventually(run.ended)
    assert run.output() == "still here"


def test_a_program_whose_starter_dies_before_its_write_is_ended(sandbox):
    sandbox.run(sys.executable, "-c", STARTER, "deserted", check=True)
    eventually(lambda: not is_held() and not list(sandbox.state.glob("run/turns/*")))


def test_the_session_stays_held_while_the_program_outlives_a_killed_holder(resume, sandbox):
    with resume("exec sleep 600") as run:
        run.keep()
    program = psutil.Process(run.pid)
    program.parent().kill()
    eventually(run.ended)
    assert is_held()
    with pytest.raises(NotNow), resume():
        pass
    assert not run.files.folder.exists()
    program.kill()
    eventually(lambda: not is_held())


def test_no_text_is_left_on_disk_once_the_run_is_discarded(resume, sandbox):
    with resume() as run:
        run.discard()
        run.send("private words", close=True)
    eventually(lambda: not run.files.folder.exists())
    files = [path for path in sandbox.state.rglob("*") if path.is_file()]
    assert not any(b"private words" in path.read_bytes() for path in files)
    assert run.ended()


@pytest.mark.parametrize(
    ("program", "cwd", "cause"),
    [("absent", ".", "could not start absent"), ("cat", "gone", "gone")],
)
def test_a_program_that_cannot_start_is_a_clear_error(sandbox, program, cwd, cause):
    starting = holder.resume("test", "one", [program], env=os.environ, cwd=sandbox.workspace / cwd)
    with pytest.raises(AxiOwlError, match=cause), starting:
        pass
    assert not is_held()
