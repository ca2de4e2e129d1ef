"""Windows Python and the harnesses' Windows builds, under Wine, set up in the ignored cache."""

import contextlib
import shutil
import subprocess
import tempfile
from pathlib import Path

from filelock import FileLock

from tests.packaging.building import build_wheel, copy_tracked, uv
from tests.rig import programs

PYTHON_VERSION, NODE_VERSION = "3.12", "20"
TEST_LIBRARIES = ("filelock", "hypothesis", "pytest", "pytest-timeout", "pytest-xdist")
HARNESSES = (programs.CLAUDE, programs.CODEX, programs.OPENCODE, programs.COPILOT)

FOLDER = programs.CACHE / "windows"
PREFIX = FOLDER / "prefix"
DRIVE = PREFIX / "drive_c"
PYTHON, CHECKOUT = DRIVE / "python", DRIVE / "checkout"
SITE = PYTHON / "Lib" / "site-packages"
COMPLETE = DRIVE / f"{programs.WINE.version}-python-{PYTHON_VERSION}-node-{NODE_VERSION}.complete"

WINE = "/usr/lib/wine/wine64"
ENVIRONMENT = {
    "HOME": "/tmp",
    "XDG_RUNTIME_DIR": "/tmp",
    "USER": "owl",
    "LANG": "C.UTF-8",
    "WINEPREFIX": "/prefix",
    "WINEPATH": r"C:\python;C:\python\Library\bin",
    "WINEDEBUG": "-all",
    # No downloads, no desktop entries, and no debugger to wait for after a crash.
    "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
}


@contextlib.contextmanager
def machine():
    """A Windows with the tracked files installed, for this block alone."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    with FileLock(FOLDER / "lock"):
        if not COMPLETE.exists():
            _create()
        _install()
        yield


def python(*args):
    """Run Windows Python in the copy of the checkout, and return its exit status."""
    mounts = ["--chdir", "/prefix/drive_c/checkout"]
    for harness in HARNESSES:
        (build := harness.for_windows()).path()
        inside = build.directory.relative_to(programs.REPOSITORY)
        mounts += ["--ro-bind", build.directory, f"/prefix/drive_c/checkout/{inside}"]
    return _run(*mounts, WINE, r"C:\python\python.exe", *args)


def _run(*command):
    """It sees only Wine's own files, the prefix and loopback. All that it starts ends with it."""
    programs.WINE.path()
    tree = programs.WINE.directory
    container = (
        *(programs.BUBBLEWRAP.path(), "--unshare-net", "--unshare-pid", "--die-with-parent"),
        *("--ro-bind", tree / "usr", "/usr", "--ro-bind", "/etc/hosts", "/etc/hosts"),
        *("--ro-bind", tree / "etc/fonts", "/etc/fonts"),
        *(word for name in ("bin", "lib", "lib64") for word in ("--symlink", f"usr/{name}", name)),
        *("--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--bind", PREFIX, "/prefix"),
    )
    # Python under Wine cannot start on a terminal's streams.
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as echo:
        streams = {"input": b"", "stdout": echo.stdin, "stderr": echo.stdin}
        return subprocess.run([*container, *command], env=ENVIRONMENT, **streams).returncode


def _create():
    shutil.rmtree(PREFIX, ignore_errors=True)
    system = DRIVE / "windows" / "system32"
    system.mkdir(parents=True)
    # Debian's install script supplies this library, and unpacking does not run that.
    shutil.copy(programs.WINE.path().parents[2] / "x86_64-w64-mingw32/lib/zlib1.dll", system)
    # The server saves the registry as it leaves.
    if _run("/bin/dash", "-c", f"{WINE} wineboot && /usr/lib/wine/wineserver64 --wait"):
        raise programs.MissingProgramError("Wine could not make its prefix")
    channel = ("--override-channels", "-c", "conda-forge", "--platform", "win-64")
    wanted = (f"python={PYTHON_VERSION}", f"nodejs={NODE_VERSION}")
    programs.run_package_client("micromamba", "create", "-y", "-p", PYTHON, *channel, *wanted)
    COMPLETE.touch()


def _install():
    shutil.rmtree(CHECKOUT, ignore_errors=True)
    copy_tracked(CHECKOUT)
    with tempfile.TemporaryDirectory() as folder:
        uv(
            *("pip", "install", "--target", SITE, "--reinstall-package", "axiowl"),
            *("--python-platform", "windows", "--python-version", PYTHON_VERSION),
            build_wheel(CHECKOUT, Path(folder)),
            *TEST_LIBRARIES,
        )
    for sources in ("axiowl", "workers"):  # so that only the wheel's can be imported
        shutil.rmtree(CHECKOUT / sources)
