"""Waiting on conditions, so that no test depends on the speed of the machine."""

import secrets
import time

PATIENCE = 90.0
"""Seconds. Only a failing test ever waits this long."""


def eventually(check, what="", *, timeout=PATIENCE, interval=0.05, explain=None):
    """Return the first truthy result of `check()`. An AssertionError counts as "not yet".

    `explain()` adds to the failure what a reader will need, such as a screen.
    """
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout
    while True:
        try:
            last = check()
        except AssertionError as error:
            last = error
        else:
            if last:
                return last
        if time.monotonic() > deadline:
            raise TimeoutError(
                f"waited {timeout:g} s for {what or check.__name__}; last saw {last!r}"
                + (f"\n{explain()}" if explain else "")
            )
        time.sleep(interval)
        interval = min(interval * 1.2, max(interval, 0.5))


def unique(label="text"):
    """A word that appears nowhere else, to follow one text through a harness."""
    return f"{label}-{secrets.token_hex(4)}"
