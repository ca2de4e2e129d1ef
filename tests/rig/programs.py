"""The programs that tests need, and how each is installed. A missing one is an error.

Declaring a program, here or in a driver, is enough for `python -m tests.rig.install`.
"""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from tests.rig import network

WINDOWS = sys.platform == "win32"
REPOSITORY = Path(__file__).resolve().parents[2]
CACHE = REPOSITORY / ".cache"
AGENT_VARIABLES = ("AXIOWL", "CLAUDE", "ANTHROPIC", "CODEX", "OPENAI", "OPENCODE", "COPILOT")

HOST_ENVIRONMENT = {k: v for k, v in os.environ.items() if not k.startswith(AGENT_VARIABLES)}
"""For package clients only, which need the developer's index settings. Never for AxiOwl."""

DECLARED = []


class MissingProgramError(RuntimeError):
    pass


def on_host(name):
    """Where the developer's own PATH has this program, or None."""
    return shutil.which(name, path=HOST_ENVIRONMENT.get("PATH", "") + os.pathsep + "/usr/sbin")


def run_package_client(*command):
    """Run npm, apt-get, uv or the like, with the network and the developer's settings."""
    name, *args = map(str, command)
    if (client := on_host(name)) is None:
        raise MissingProgramError(f"the tests need {name}: install it and put it on PATH")
    with network.online():
        done = subprocess.run(
            [client, *args],
            env=HOST_ENVIRONMENT | {"DEBIAN_FRONTEND": "noninteractive"},
            cwd=REPOSITORY,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
    if done.returncode:
        raise MissingProgramError(f"`{name} {' '.join(args)}` failed:\n{done.stdout[-3000:]}")
    return done.stdout


@dataclass(frozen=True)
class Program:
    name: str

    def __post_init__(self):
        DECLARED.append(self)

    def path(self):
        """The installed file. Installs it first if need be, once however many ask."""
        if not self.find():
            with _lock(self.name):
                if not self.find():
                    self.install()
        if not (found := self.find()):
            raise MissingProgramError(f"{self.name} is still missing after its installation")
        return Path(found)

    def find(self):
        raise NotImplementedError

    def install(self):
        raise NotImplementedError


@dataclass(frozen=True)
class Pinned(Program):
    """One version of a package, in the ignored cache. `executable` is a glob inside it."""

    package: str
    version: str
    executable: str

    @property
    def directory(self):
        return CACHE / "programs" / f"{self.name}-{self.version}"

    def find(self):
        if not (self.directory / ".complete").exists():
            return None
        return min(self.directory.glob(self.executable), key=lambda p: len(str(p)), default=None)

    def install(self):
        shutil.rmtree(self.directory, ignore_errors=True)
        self.fetch()
        (self.directory / ".complete").touch()

    def fetch(self):
        raise NotImplementedError


class Npm(Pinned):
    options = ("--ignore-scripts", "--no-audit", "--no-fund")

    def fetch(self):
        self.directory.mkdir(parents=True)
        spec = f"{self.package}@{self.version}"
        run_package_client("npm", "install", "--prefix", self.directory, *self.options, spec)

    def for_windows(self):
        executable = f"{self.executable}.exe"
        return NpmForWindows(f"{self.name}.exe", self.package, self.version, executable)


class NpmForWindows(Npm):
    options = (*Npm.options, "--os=win32", "--cpu=x64")


class Conda(Pinned):
    def fetch(self):
        channel = ("--override-channels", "-c", "conda-forge")
        spec = f"{self.package}={self.version}"
        run_package_client("micromamba", "create", "-y", "-p", self.directory, *channel, spec)


class DebianRelease(Pinned):
    """Packages of the release `version`, unpacked with all that they need into their own tree."""

    def fetch(self):
        MMDEBSTRAP.path()
        wanted = ("--variant=extract", "--mode=chrootless", f"--include={self.package}")
        run_package_client("mmdebstrap", *wanted, self.version, self.directory)


@dataclass(frozen=True)
class Debian(Program):
    """A system program: found on PATH by `name`, or else by the absolute glob `file`."""

    packages: str
    file: str = ""

    def find(self):
        return min(Path("/").glob(self.file[1:]), default=None) if self.file else on_host(self.name)

    def install(self):
        install_system_packages(self.packages.split())


def install_system_packages(packages):
    install = ["install", "-y", "--no-install-recommends", *packages]
    if not on_host("apt-get"):
        raise MissingProgramError(f"install your system's equivalent of: {' '.join(packages)}")
    if os.geteuid() != 0:
        raise MissingProgramError(f"system programs are missing: sudo apt-get {' '.join(install)}")
    with _lock("apt"):
        run_package_client("apt-get", "update")
        run_package_client("apt-get", "-o", "DPkg::Lock::Timeout=600", *install)


def _lock(name):
    (CACHE / "locks").mkdir(parents=True, exist_ok=True)
    return FileLock(CACHE / "locks" / f"{name}.lock")


# The native binaries, not npm's launchers: the pid of a window is then the harness itself.
CODEX = Npm("codex", "@openai/codex", "0.177.4", "node_modules/@openai/codex-*/vendor/*/bin/codex")
CLAUDE = Npm(
    "claude",
    "@anthropic-ai/claude-code",
    "2.1.358",
    "node_modules/@anthropic-ai/claude-code-*/claude",
)
OPENCODE = Npm("opencode", "opencode-ai", "1.19.5", "node_modules/opencode-*-*/bin/opencode")
COPILOT = Npm("copilot", "@github/copilot", "1.0.102", "node_modules/@github/copilot-*/copilot")
CODE_SERVER = Conda("code-server", "code-server", "4.114.0", "bin/code-server")
POWERSHELL = Conda("pwsh", "powershell", "7.6.6", "powershell/pwsh")

NODE = Debian("node", "nodejs npm")
TMUX = Debian("tmux", "tmux")
CHROMIUM = Debian("chromium", "chromium")
SSH = Debian("ssh", "openssh-client")
SSH_KEYGEN = Debian("ssh-keygen", "openssh-client")
SSHD = Debian("sshd", "openssh-server")
LIBFAKETIME = Debian("libfaketime", "libfaketime", "/usr/lib/*/faketime/libfaketimeMT.so.1")
GCC = Debian("gcc", "gcc libc6-dev")
BASH, ZSH, FISH = (Debian(shell, shell) for shell in ("bash", "zsh", "fish"))
SYSTEMD_ANALYZE = Debian("systemd-analyze", "systemd")
MMDEBSTRAP = Debian("mmdebstrap", "mmdebstrap debian-archive-keyring")
BUBBLEWRAP = Debian("bwrap", "bubblewrap")
WINE = DebianRelease("wine", "wine64,dash", "trixie", "usr/lib/wine/wine64")
OLDEST_PYTHON = Conda("oldest-python", "python", "3.11", "bin/python")
NEWEST_PYTHON = Conda("newest-python", "python", "3.15", "bin/python")
