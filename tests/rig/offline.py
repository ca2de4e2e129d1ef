"""`python -m tests.rig.offline COMMAND...` runs a command with only loopback, if it can."""

import os
import sys

from tests.rig import network

if __name__ == "__main__":
    if not (network.go_offline() or network.go_offline_for_good()):
        print("No private network here: harnesses can reach the internet.", file=sys.stderr)
    os.execvp(sys.argv[1], sys.argv[1:])
