"""Runs the platform-neutral tests, and this folder's, on Windows Python under Wine."""

import signal
import sys

from tests.rig.programs import MissingProgramError
from tests.windows import wine

DOCTOR = "tests/setup/test_doctor.py"  # too slow under Wine to run whole
SUITE = (
    "tests/windows",
    "tests/core",
    "tests/setup/test_editing.py",
    "tests/setup/test_install.py",
    f"{DOCTOR}::test_a_harness_with_no_install_is_a_problem_unless_it_was_left_out",
    f"{DOCTOR}::test_it_names_the_running_parts_that_are_stale",
    "tests/exchange",
    "tests/web/test_access.py",
    "tests/web/test_actions.py",
    "tests/providers/hooks/test_open_databases.py",
    "tests/providers/plumbing/test_sockets.py",
)


def main(args):
    """`args` are pytest's. Unless they name tests, the whole suite runs."""
    chosen = () if any(arg.startswith("tests") for arg in args) else ("-n", "2", *SUITE)
    selection = ("-m", "not posix and not harness and not network")
    with wine.machine():
        return wine.python("-m", "pytest", "-q", *selection, *chosen, *args)


signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that Wine is stopped too
try:
    sys.exit(main(sys.argv[1:]))
except MissingProgramError as error:
    sys.exit(str(error))
