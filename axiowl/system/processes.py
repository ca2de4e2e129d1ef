"""Starting processes that outlive us, and asking after others."""

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path


def python_module(module: str, *args: str) -> list[str]:
    """The command that runs one of our modules, whatever the current directory holds."""
    return [sys.executable, "-P", "-m", module, *args]


def spawn_detached(
    argv: Sequence[str], *, env: Mapping[str, str], log: Path, keep_fds: Sequence[int] = ()
) -> None:
    """Start `argv` with none of our pipes, process group or directory, and not as our child.

    `keep_fds` are inherited on POSIX only.
    """
    import subprocess

    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        command, inherited = list(argv), []
    else:
        # The shell exits at once, which orphans the program: a harness may trust whatever
        # descends from its own session.
        flags = 0
        command, inherited = ["/bin/sh", "-c", '"$@" &', "sh", *argv], list(keep_fds)
    with log.open("ab") as output:
        child = subprocess.Popen(
            command,
            env=env,
            cwd=log.anchor,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            creationflags=flags,
            pass_fds=inherited,
        )
    if sys.platform != "win32":
        child.wait()


def is_running(pid: int) -> bool:
    if pid <= 0:
        return False
    if sys.platform == "win32":
        import psutil

        return psutil.pid_exists(pid)
    try:
        os.kill(pid, 0)
    except (ProcessLookupError, PermissionError, OverflowError):
        return False  # another user's process is no session of ours
    return True


def ancestors() -> list[int]:
    """The pids above this process, nearest first."""
    import psutil

    return [parent.pid for parent in psutil.Process().parents()]


def replace_self(argv: Sequence[str], *, env: Mapping[str, str], cwd: str | None) -> int:
    """Give this terminal to `argv`. Returns its exit status where a process cannot be replaced."""
    if cwd:
        os.chdir(cwd)
        env = {**env, "PWD": cwd}
    if sys.platform == "win32":
        import subprocess

        return subprocess.call(argv, env=env)
    return os.execve(argv[0], list(argv), env)
