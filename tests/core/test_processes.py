"""Asking after other processes."""

import sys

import psutil
import pytest

from axiowl.system import processes
from tests.rig import eventually


@pytest.mark.posix
def test_a_process_that_has_exited_unreaped_is_not_running_where_that_can_be_seen(sandbox):
    child = sandbox.spawn("sleep", "600")
    assert processes.is_running(child.pid)
    child.kill()
    eventually(lambda: psutil.Process(child.pid).status() == psutil.STATUS_ZOMBIE, "a zombie")
    assert processes.is_running(child.pid) == (sys.platform != "linux")
