"""Runs the platform-neutral tests, and this folder's, on Windows Python under Wine."""

import sys

from tests.rig.programs import MissingProgramError
from tests.windows import wine

SUITE = (
    "tests/windows",
    "tests/core",
    "tests/setup/test_editing.py",
    "tests/setup/test_install.py",
    "tests/setup/test_doctor.py",
    "tests/exchange",
    "tests/providers/plumbing",
    "tests/providers/hooks/test_open_databases.py",
)


def main(args):
    """`args` are pytest's. Unless they name tests, the whole suite runs."""
    chosen = () if any(arg.startswith("tests") for arg in args) else ("-n", "2", *SUITE)
    selection = ("-m", "not posix and not harness and not network")
    with wine.machine():
        return wine.python("-m", "pytest", "-q", *selection, *chosen, *args)


try:
    sys.exit(main(sys.argv[1:]))
except MissingProgramError as error:
    sys.exit(str(error))
