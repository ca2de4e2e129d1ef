"""A throw-away machine for one test: its own home, state root, PATH and processes."""

import contextlib
import functools
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import psutil

from tests.rig import processes, programs
from tests.rig.programs import WINDOWS
from tests.rig.waiting import PATIENCE, eventually

SCRIPTS = Path(sysconfig.get_path("scripts"))

# A Unix socket path holds about 100 bytes, and macOS's own temporary directory takes half.
BASE = Path(tempfile.gettempdir() if WINDOWS else "/tmp").resolve()

SYSTEM_TOOLS = (
    "awk basename bash cat chmod cp cut date dirname env false find getconf git grep head id ln ls "
    "mkdir mktemp mv printenv printf ps readlink realpath rm sed sh sleep sort stat tail tee "
    "touch tr true uname wc which xargs"
)
WINDOWS_NEEDS = ("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "PYTHONPATH", "WINE")


class Sandbox:
    """Everything runs with `env` and nothing else; `close` ends all that was started.

    Attributes: `root`, `home`, `state` (AXIOWL_HOME, not yet created), `runtime`, `tmp`,
    `workspace`, `bin` (first on PATH) and `env`, which may be changed.
    """

    def __init__(self):
        self.root = Path(tempfile.mkdtemp(prefix="owl", dir=BASE))
        self.state = self.root / "state"
        self.home, self.runtime, self.tmp, self.workspace, self.bin = (
            self.directory(name) for name in ("home", "run", "tmp", "workspace", "bin")
        )
        self.env = {
            "HOME": str(self.home),
            "AXIOWL_HOME": str(self.state),
            "XDG_RUNTIME_DIR": str(self.runtime),
            "TMPDIR": str(self.tmp),
            **(self._windows_environment() if WINDOWS else self._posix_environment()),
        }
        self._spawned = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def directory(self, name):
        """A private directory in the sandbox, such as a second workspace."""
        path = self.root / name
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        return path

    def provide(self, *wanted):
        """Put programs of `tests.rig.programs` on this sandbox's PATH, installing if need be."""
        for program in wanted:
            if WINDOWS:  # where a link needs a privilege
                self.env["PATH"] += f";{program.for_windows().path().parent}"
            elif not (link := self.bin / program.name).exists():
                link.symlink_to(program.path())

    @contextlib.contextmanager
    def as_environment(self):
        """Make `env` the environment of this process, for code that is called directly."""
        before = dict(os.environ)
        os.environ.clear()
        os.environ.update(self.env | {k: v for k, v in before.items() if k.startswith("PYTEST_")})
        try:
            yield self
        finally:
            os.environ.clear()
            os.environ.update(before)

    def run(self, *command, stdin="", env=None, cwd=None, check=False, timeout=PATIENCE * 2):
        """Run a command to its end. `stdin` is text or bytes; the output comes back as text."""
        __tracebackhide__ = True
        done = subprocess.run(
            self._resolve(command),
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            env=self.env | (env or {}),
            cwd=cwd or self.workspace,
            timeout=timeout,
            check=False,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert not (check and done.returncode), _describe(done)
        return done

    def axiowl(self, *args, **options):
        """Run the real command line. Whatever it is given, it must not show a traceback."""
        __tracebackhide__ = True
        done = self.run("axiowl", *args, **options)
        assert "Traceback (most recent call last)" not in done.stderr, _describe(done)
        return done

    def json(self, *args, status=0, **options):
        """Run `axiowl ARGS --json`, expect that exit status (None: any), return the data."""
        __tracebackhide__ = True
        done = self.axiowl(*args, "--json", **options)
        assert status in (None, done.returncode), _describe(done)
        return json.loads(done.stdout)

    def spawn(self, *command, env=None, cwd=None, **options):
        """Start a process and return its Popen. Unless told, output goes to `root/NAME.log`."""
        with (self.root / f"{Path(command[0]).name}.log").open("ab") as log:
            child = subprocess.Popen(
                self._resolve(command),
                env=self.env | (env or {}),
                cwd=cwd or self.workspace,
                **{"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log, **options},
            )
        with contextlib.suppress(psutil.NoSuchProcess):
            self._spawned.append((child, psutil.Process(child.pid)))
        return child

    def processes(self):
        """Every live process of this sandbox, detached ones too, as psutil objects."""
        return processes.living_in(self.root, [process for _, process in self._spawned])

    def close(self):
        def nothing_is_left():
            left = self.processes()
            processes.kill(left)
            return not left

        # A process may start another between the look and the kill, so look again.
        eventually(nothing_is_left, interval=0.001)
        for child, _ in self._spawned:
            child.wait()
            for stream in filter(None, (child.stdin, child.stdout, child.stderr)):
                with contextlib.suppress(OSError):
                    stream.close()
        shutil.rmtree(self.root, ignore_errors=True)

    def _resolve(self, command):
        name, *args = map(str, command)
        path = shutil.which(name, path=self.env["PATH"])
        if path is None and name == "axiowl":
            return [sys.executable, "-m", "axiowl", *args]
        if path is None:
            raise FileNotFoundError(f"{name} is not in the sandbox: use sandbox.provide(...)")
        return [path, *args]

    def _posix_environment(self):
        if sys.prefix == sys.base_prefix:
            # Outside one, the scripts directory may hold the developer's own harnesses.
            raise RuntimeError("run the tests from a virtual environment: `make test` makes one")
        for name, path in _system_tools().items():
            (self.bin / name).symlink_to(path)
        return {
            "PATH": f"{self.bin}:{SCRIPTS}",
            "LANG": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
            "SHELL": str(self.bin / "bash"),
            "TERM": "xterm-256color",
        }

    def _windows_environment(self):
        python = Path(sys.executable).parent
        system = Path(programs.HOST_ENVIRONMENT["SYSTEMROOT"], "System32")
        path = (self.bin, python, python / "Library" / "bin", system)
        return {
            **{k: v for k, v in programs.HOST_ENVIRONMENT.items() if k.startswith(WINDOWS_NEEDS)},
            "PATH": os.pathsep.join(map(str, path)),
            "USERPROFILE": str(self.home),
            "APPDATA": str(self.home / "AppData" / "Roaming"),
            "LOCALAPPDATA": str(self.home / "AppData" / "Local"),
            "TEMP": str(self.tmp),
            "TMP": str(self.tmp),
        }


@functools.cache
def _system_tools():
    paths = {name: programs.on_host(name) for name in SYSTEM_TOOLS.split()}
    return {name: path for name, path in paths.items() if path}


def _describe(done):
    command = " ".join(done.args)[:500]
    return f"{command}\nexited {done.returncode}\n{done.stdout[:4000]}\n{done.stderr[-4000:]}"
