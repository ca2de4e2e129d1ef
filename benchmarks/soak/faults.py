"""A disk of the run's own that can fill, and a clock for its processes that can jump."""

import os
import shutil
import subprocess
from contextlib import suppress

from tests.rig import Sandbox, false_clock


class SmallDisk:
    """A tmpfs under the state root. The caller has its own mount namespace."""

    def __init__(self, sandbox: Sandbox, size: int) -> None:
        self._folder = sandbox.directory("disk")
        subprocess.run(
            ["mount", "-t", "tmpfs", "-o", f"size={size}", "soak", self._folder], check=True
        )
        sandbox.state = self._folder / "state"
        sandbox.env["AXIOWL_HOME"] = str(sandbox.state)

    def fill(self) -> None:
        with (self._folder / "ballast").open("ab", buffering=0) as ballast:
            while free := shutil.disk_usage(self._folder).free:
                with suppress(OSError):  # somebody else took some meanwhile
                    os.posix_fallocate(ballast.fileno(), os.fstat(ballast.fileno()).st_size, free)

    def free(self) -> None:
        (self._folder / "ballast").unlink()

    def close(self) -> None:
        subprocess.run(["umount", "--lazy", self._folder], check=True)


class Clock:
    """The wall clock of the sandbox's processes, and of no others."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._file = sandbox.root / "clock"
        self.jump(0)
        sandbox.env |= false_clock.environment(sandbox.root) | {
            "FAKETIME_TIMESTAMP_FILE": str(self._file),
            "FAKETIME_CACHE_DURATION": "1",
            "NO_FAKE_STAT": "1",
        }

    def jump(self, offset: int) -> None:
        (new := self._file.with_suffix(".new")).write_text(f"{offset:+d}\n")
        new.replace(self._file)
