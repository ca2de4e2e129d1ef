"""Windows Python and the harnesses' Windows builds, under Wine, set up in the ignored cache."""

import contextlib
import re
import shutil
import subprocess
import tempfile
import zlib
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
COMPLETE = DRIVE / f"{zlib.crc32(Path(__file__).read_bytes()):08x}.complete"  # made as this says

WINE, SERVER = "/usr/lib/wine/wine64", "/usr/lib/wine/wineserver64"
MENDED_SERVER = PREFIX / "wineserver64"
# Python's own makes a call that Wine lacks.
GETPPID = "import os; os.getppid = lambda: __import__('psutil').Process().ppid()"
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
    tree = programs.WINE.path().parents[3]
    container = (
        *(programs.BUBBLEWRAP.path(), "--unshare-net", "--unshare-pid", "--die-with-parent"),
        *("--ro-bind", tree / "usr", "/usr", "--ro-bind", MENDED_SERVER, SERVER),
        *("--ro-bind", tree / "etc/fonts", "/etc/fonts", "--ro-bind", "/etc/hosts", "/etc/hosts"),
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
    usr = programs.WINE.path().parents[2]
    # Debian's install script supplies this library, and unpacking does not run that.
    shutil.copy(usr / "x86_64-w64-mingw32/lib/zlib1.dll", system)
    _mend_unlocking(shutil.copy(usr / "lib/wine/wineserver64", MENDED_SERVER))
    # The server saves the registry as it leaves.
    if _run("/bin/dash", "-c", f"{WINE} wineboot && {SERVER} --wait"):
        raise programs.MissingProgramError("Wine could not make its prefix")
    channel = ("--override-channels", "-c", "conda-forge", "--platform", "win-64")
    wanted = (f"python={PYTHON_VERSION}", f"nodejs={NODE_VERSION}")
    programs.run_package_client("micromamba", "create", "-y", "-p", PYTHON, *channel, *wanted)
    _unpack_opentui()
    (SITE / "getppid.pth").write_text(GETPPID)
    COMPLETE.touch()


def _mend_unlocking(server):
    """Wine answers the unlocking of a free range with a lock conflict, which stops Codex.

    Rust's library does that by design, and expects Windows's STATUS_NOT_LOCKED.
    """
    conflict, not_locked = bytes.fromhex("540000c0"), bytes.fromhex("2a0000c0")
    set_error_and_return = conflict + bytes.fromhex("4885c0 740a c78050010000") + conflict + b"\xc3"
    if (code := server.read_bytes()).count(set_error_and_return) != 1:
        raise programs.MissingProgramError("Wine has changed: see whether it still needs mending")
    mended = set_error_and_return.replace(conflict, not_locked)
    server.write_bytes(code.replace(set_error_and_return, mended))


def _unpack_opentui():
    """Under Wine, OpenCode fails to unpack this library, and looks for it on a drive B."""
    program = programs.OPENCODE.for_windows().path().read_bytes()
    name = re.search(rb"B:/(~BUN/root/opentui-\w+\.dll)", program)[1].decode()
    start = program.rindex(b"MZx\0", 0, program.index(b"\0opentui.dll\0"))
    (library := PREFIX / "dosdevices" / "b:" / name).parent.mkdir(parents=True)
    library.write_bytes(program[start:])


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
