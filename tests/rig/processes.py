"""Finding and ending the processes of one sandbox, and no others."""

import contextlib
from pathlib import Path

import psutil

from tests.rig import network
from tests.rig.waiting import eventually


def living_in(root, spawned=()):
    """Processes whose home or state root lies under `root`, or that descend from one.

    Detached processes have no ancestry to go by, hence the environment. Only processes that
    are younger than this one and share its network namespace are examined.
    """
    me = psutil.Process()
    namespace = network.namespace()
    found = {process for process in spawned if is_alive(process)}
    for pid in psutil.pids():
        if pid == me.pid or network.namespace(pid) != namespace:
            continue
        with contextlib.suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if process.create_time() >= me.create_time() and _is_at_home(process, root):
                found.add(process)
    for process in list(found):
        with contextlib.suppress(psutil.Error):
            found.update(process.children(recursive=True))
    return [process for process in found if is_alive(process)]


def kill(processes):
    """SIGKILL these processes and wait until they are gone."""
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
    eventually(lambda: not any(map(is_alive, processes)), "processes to die", interval=0.005)


def kill_tree(pid):
    """SIGKILL a process that the test started, with all its descendants."""
    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        kill([process, *process.children(recursive=True)])


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _is_at_home(process, root):
    environment = process.environ()
    homes = (environment.get(name) for name in ("HOME", "AXIOWL_HOME"))
    return any(home and Path(home).is_relative_to(root) for home in homes)
