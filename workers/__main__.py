"""`python -m axiowl.workers [FD]`, where FD is the worker's lock if the starter took it."""

import sys

from axiowl.errors import AxiOwlError
from axiowl.providers.table import without_session_identity
from axiowl.system import baton, processes, worker


def main(args: list[str]) -> int:
    restart = processes.python_module(worker.MODULE, *args)
    processes.narrow_environment(without_session_identity(), restart)
    lock = baton.receive(int(args[0])) if args else worker.take_lock()
    if lock is None:
        print("A worker runs already. `axiowl worker stop` ends it.", file=sys.stderr)
        return 1

    from .consumer import serve

    try:
        return serve(lock)
    except AxiOwlError as error:
        print(f"The worker cannot run: {error}", file=sys.stderr)
        return 1


sys.exit(main(sys.argv[1:]))
