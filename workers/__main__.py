"""`python -m axiowl.workers [FD]`, where FD is the worker's lock if the starter took it."""

import os
import sys

from axiowl import paths
from axiowl.errors import AxiOwlError
from axiowl.providers.table import without_session_identity
from axiowl.system import locks, processes, worker


def main(args: list[str]) -> int:
    anonymous = without_session_identity()
    if len(anonymous) != len(os.environ):
        command = processes.python_module(worker.MODULE, *args)
        return processes.replace_self(command, env=anonymous, cwd=None)
    if args:
        lock = int(args[0])
        os.set_inheritable(lock, False)
    else:
        paths.create_state_root()
        if (taken := locks.try_acquire(paths.run_file(worker.LOCK))) is None:
            print("A worker runs already. `axiowl worker stop` ends it.", file=sys.stderr)
            return 1
        lock = taken
        worker.clear_notes()

    from .consumer import serve

    try:
        return serve(lock)
    except AxiOwlError as error:
        print(f"The worker cannot run: {error}", file=sys.stderr)
        return 1


sys.exit(main(sys.argv[1:]))
