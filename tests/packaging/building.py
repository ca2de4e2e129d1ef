"""Wheels made from a copy of the tracked files, which is all that a fresh clone holds."""

import re
import shutil
import sys

from uv import find_uv_bin

from tests.rig.programs import REPOSITORY, run_package_client


def uv(*args):
    return run_package_client(find_uv_bin(), "--quiet", *args)


def copy_tracked(folder):
    return copy_listed(folder, "--cached")


def copy_listed(folder, *selection):
    """Copy what `git ls-files SELECTION` lists."""
    for name in run_package_client("git", "ls-files", "-z", *selection).split("\0"):
        if (REPOSITORY / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(REPOSITORY / name, folder / name)
    return folder


def set_version(source, version):
    module = source / "axiowl" / "__init__.py"
    module.write_text(re.sub(r'(?<=__version__ = ")[^"]+', version, module.read_text()))


def build_wheel(source, folder):
    uv("build", "--wheel", "--python", sys.executable, "--out-dir", folder, source)
    (wheel,) = folder.glob("*.whl")
    return wheel
