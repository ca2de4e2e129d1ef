"""The worker's start and lock, where they differ from POSIX."""

import os
import subprocess
import sys
import venv

import psutil
import pytest
import win32api
import win32job

from axiowl import paths
from axiowl.system import doorbell, locks, win32, worker
from tests.rig import PATIENCE, eventually, processes

SEND = ("send", "--to", "operator", "--from", "operator", "--body", "hi")


def the_worker():
    return psutil.Process(eventually(lambda: worker.describe().get("pid"), "a worker"))


@pytest.mark.parametrize("may_leave", [True, False])
def test_the_worker_outlives_its_starters_job_where_the_job_allows_it(sandbox, may_leave):
    job, kind = win32job.CreateJobObject(None, ""), win32job.JobObjectExtendedLimitInformation
    limits = win32job.QueryInformationJobObject(job, kind)
    limits["BasicLimitInformation"]["LimitFlags"] = win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | (
        win32job.JOB_OBJECT_LIMIT_BREAKAWAY_OK if may_leave else 0
    )
    win32job.SetInformationJobObject(job, kind, limits)
    script = "from axiowl.system import worker; input(); worker.ensure_running(); input()"
    starter = sandbox.spawn(sys.executable, "-c", script, stdin=subprocess.PIPE)
    handle = win32api.OpenProcess(0x1F0FFF, False, starter.pid)
    win32job.AssignProcessToJobObject(job, handle)
    starter.stdin.write(b"\n")
    starter.stdin.flush()
    first = the_worker()
    eventually(lambda: starter.pid not in [p.pid for p in first.parents()], "an orphan")

    job.Close()
    starter.wait(PATIENCE)
    if not may_leave:
        eventually(lambda: not processes.is_alive(first), "the worker to end with the job")
    assert sandbox.json(*SEND, "--wait")["state"] == "accepted_by_provider"
    assert (the_worker() == first) is may_leave


def test_the_worker_starts_through_a_virtual_environments_launcher(sandbox):
    """That `python.exe` is a program of its own, which runs the real one in a job."""
    venv.create(folder := sandbox.root / "venv", system_site_packages=True)
    launcher = folder / "Scripts" / "python.exe"
    sandbox.run(launcher, "-m", "axiowl", *SEND, "--wait", check=True)
    assert worker.describe()["executable"] == str(launcher)
    assert sandbox.json("worker", "stop") == {"running": False}


def test_the_lock_is_never_free_while_the_worker_starts_or_hands_over():
    def ready(other_than=None):
        shown = worker.describe()
        if not shown["running"]:
            pytest.fail("the lock was free")
        return shown.get("pid") != other_than and shown.get("pid")

    assert worker.ensure_running()
    first = eventually(ready, interval=0.001)
    worker.succeed()
    eventually(lambda: ready(other_than=first), interval=0.001)
    eventually(lambda: not psutil.pid_exists(first), "the first worker to leave")


def test_one_look_at_a_lock_is_no_holder_to_another():
    lock = paths.create_state_root() / "some.lock"
    lock.touch()
    with lock.open() as looker:
        assert win32.lock_byte(looker.fileno(), shared=True, wait=False)
        assert not locks.is_held(lock)
    with locks.holding(lock, PATIENCE):
        assert locks.is_held(lock)
        with pytest.raises(TimeoutError):
            locks.acquire(lock, 0.05)
    os.close(locks.acquire(lock, PATIENCE))


def test_a_ring_is_kept_for_the_listener_and_says_whether_there_is_one(sandbox):
    path = sandbox.root / "bell"
    assert not doorbell.ring(path)
    bell = doorbell.Doorbell(path)
    assert doorbell.ring(path)
    bell.wait(3600)  # without the ring, the test times out
    bell.close()
    assert not doorbell.ring(path)


def test_the_state_root_is_in_local_app_data(sandbox):
    shown = sandbox.json("status", env={"AXIOWL_HOME": "", "XDG_STATE_HOME": str(sandbox.tmp)})
    assert shown["state_root"] == str(sandbox.home / "AppData" / "Local" / "AxiOwl")
