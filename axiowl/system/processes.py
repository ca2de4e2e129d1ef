"""Starting processes that outlive us, and asking after others."""

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from axiowl.system import process_facts

# The go-between exits at once, which orphans the program: a harness may trust whatever descends
# from its own session.
if sys.platform == "win32":
    _PASS_ON = "import subprocess, sys; subprocess.Popen(sys.argv[1:], stdin=0, stdout=1, stderr=2)"
    _GO_BETWEEN = (sys.executable, "-I", "-S", "-c", _PASS_ON)
else:
    _GO_BETWEEN = ("/bin/sh", "-c", '"$@" &', "sh")


def python_module(module: str, *args: str, python: str = sys.executable) -> list[str]:
    """The command that runs one of our modules, whatever the current directory holds."""
    return [python, "-P", "-m", module, *args]


def spawn_detached(
    argv: Sequence[str], *, env: Mapping[str, str], log: Path, baton: int | None = None
) -> None:
    """Start `argv` with none of our pipes, process group or directory, and not as our child."""
    import subprocess
    from functools import partial

    with log.open("ab") as output:
        command = [*_GO_BETWEEN, *argv]
        start = partial(
            subprocess.Popen, command, env=env, cwd=log.anchor, stdout=output, stderr=output
        )
        if sys.platform == "win32":
            stdin = subprocess.DEVNULL if baton is None else baton
            # A hidden console, since with none each program that it runs would open a window.
            flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
            try:
                start(stdin=stdin, creationflags=flags | subprocess.CREATE_BREAKAWAY_FROM_JOB)
            except PermissionError:  # our job object keeps all that we start
                start(stdin=stdin, creationflags=flags)
        else:
            inherited = () if baton is None else (baton,)
            start(stdin=subprocess.DEVNULL, start_new_session=True, pass_fds=inherited).wait()


def is_running(pid: int) -> bool:
    if pid <= 0:
        return False
    if sys.platform == "win32":
        import psutil

        return pid < 2**31 and psutil.pid_exists(pid)
    try:
        os.kill(pid, 0)
    except (ProcessLookupError, PermissionError, OverflowError):
        return False  # another user's process is no session of ours
    return not process_facts.is_unreaped(pid)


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
        import signal
        import subprocess

        from axiowl.system import programs

        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C reaches both, and is for `argv`
        return subprocess.call(programs.command(argv, env), env=env)
    return os.execve(argv[0], list(argv), env)


def narrow_environment(env: Mapping[str, str], restart: Sequence[str]) -> None:
    """Keep only the variables in `env`, also as other processes see ours."""
    if unwanted := os.environ.keys() - env.keys():
        if sys.platform != "win32":  # there they see what it was started with
            replace_self(restart, env=env, cwd=None)
        for name in unwanted:
            del os.environ[name]
