"""Running a process under a false wall clock, with libfaketime. Monotonic time stays true."""

import subprocess

from tests.rig import programs

# With that setting, libfaketime 0.9.10 makes every `time.sleep` fail with EINVAL.
TRUE_SLEEP = """
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>
int clock_nanosleep(int clock, int flags, const void *until, void *left) {
    return syscall(SYS_clock_nanosleep, clock, flags, until, left) ? errno : 0;
}
"""


def environment(folder):
    """Add FAKETIME or FAKETIME_TIMESTAMP_FILE to it. A small library is built in `folder`."""
    library = folder / "true_sleep.so"
    build = (programs.GCC.path(), "-shared", "-fPIC", "-x", "c", "-", "-o", library)
    subprocess.run(build, input=TRUE_SLEEP, text=True, env=programs.HOST_ENVIRONMENT, check=True)
    return {
        "LD_PRELOAD": f"{library}:{programs.LIBFAKETIME.path()}",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        "FAKETIME_FORCE_MONOTONIC_FIX": "0",
    }
