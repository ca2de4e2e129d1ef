"""Windows Python under Wine, set up in the ignored cache."""

import contextlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from filelock import FileLock

from tests.packaging.building import build_wheel, copy_tracked, uv
from tests.rig import programs

PYTHON_VERSION, NODE_VERSION = "3.12", "20"
TEST_LIBRARIES = ("filelock", "hypothesis", "pytest", "pytest-timeout", "pytest-xdist")
PIPES = "\\\\.\\pipe\\"

FOLDER = programs.CACHE / "windows"
DRIVE = FOLDER / "prefix" / "drive_c"
PYTHON, CHECKOUT = DRIVE / "python", DRIVE / "checkout"
SITE = PYTHON / "Lib" / "site-packages"
COMPLETE = DRIVE / f"python-{PYTHON_VERSION}-node-{NODE_VERSION}.complete"

# Wine 8 cannot list named pipes, which is how bridges are found. This stand-in lists none.
NO_PIPES_LISTED = (
    "import os; os.listdir = lambda path='.', real=os.listdir: "
    f"[] if path == {PIPES!r} else real(path)"
)

LINKER = programs.Debian("x86_64-w64-mingw32-ld", "binutils-mingw-w64-x86-64")
SERVER = programs.Debian("wineserver", "wine wine64")


@contextlib.contextmanager
def machine():
    """A Windows with the tracked files installed. All that runs on it ends with the block."""
    (FOLDER / "home").mkdir(parents=True, exist_ok=True)
    with FileLock(FOLDER / "lock"):
        try:
            if not COMPLETE.exists():
                _create()
            _install()
            yield
        finally:
            _run(SERVER.path(), "--kill")  # the server of this prefix alone


def python(*args):
    """Run Windows Python in the copy of the checkout, and return its exit status."""
    return _run(programs.WINE.path(), r"C:\python\python.exe", *args, cwd=CHECKOUT)


def _run(*command, cwd=FOLDER):
    environment = {
        "HOME": str(FOLDER / "home"),
        "PATH": os.defpath,
        "LANG": "C.UTF-8",
        "WINEPREFIX": str(DRIVE.parent),
        "WINEPATH": r"C:\python;C:\python\Library\bin",
        "WINEDEBUG": "-all",
        # No downloads, no desktop entries, and no debugger to wait for after a crash.
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
    }
    # Python under Wine cannot start on a terminal's streams, and Wine's own services keep a
    # pipe open for as long as they run: so a pipe, and a wait for the command alone.
    echo = subprocess.Popen(["cat"], stdin=subprocess.PIPE)
    with echo.stdin as pipe:
        streams = {"input": b"", "stdout": pipe, "stderr": pipe}
        status = subprocess.run(command, env=environment, cwd=cwd, **streams).returncode
    with contextlib.suppress(subprocess.TimeoutExpired):
        echo.wait(1)
    return status


def _create():
    shutil.rmtree(DRIVE.parent, ignore_errors=True)
    if _run(programs.WINE.path(), "winecfg", "-v", "win10"):
        raise programs.MissingProgramError("Wine could not make its prefix")
    _run(SERVER.path(), "--wait")  # it saves the setting as it leaves
    channel = ("--override-channels", "-c", "conda-forge", "--platform", "win-64")
    wanted = (f"python={PYTHON_VERSION}", f"nodejs={NODE_VERSION}")
    programs.run_package_client("micromamba", "create", "-y", "-p", PYTHON, *channel, *wanted)
    (PYTHON / "DLLs" / "_wmi.pyd").unlink()  # it crashes Wine 8, and `platform` can do without
    (SITE / "no_pipes_listed.pth").write_text(NO_PIPES_LISTED)
    # Libraries written in Rust call ProcessPrng, which Wine 8 has only under its older name.
    exports = FOLDER / "bcryptprimitives.def"
    exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
    library = PYTHON / "bcryptprimitives.dll"
    subprocess.run([LINKER.path(), "--shared", "--entry=0", "-o", library, exports], check=True)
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
