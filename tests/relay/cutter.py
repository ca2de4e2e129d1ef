"""Stands between sshd and `axiowl`, and cuts the link at planned points of the protocol.

The plan is a folder of files named `NUMBER.DIRECTION.TYPE.WHEN`. The first is the next cut,
and is deleted when it has been made.
"""

import os
import subprocess
import sys
import threading
from pathlib import Path

plan = Path(sys.argv[1])
relay = subprocess.Popen(["axiowl", *sys.argv[2:]], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
cutting = threading.Lock()


def carry(direction, source, sink):
    for line in source:
        for cut in sorted(plan.iterdir())[:1]:
            _, wanted, kind, when = cut.name.split(".")
            if wanted == direction and line.startswith(b'{"type":"%s"' % kind.encode()):
                cutting.acquire()
                sink.write({"before": b"", "during": line[: len(line) // 2], "after": line}[when])
                sink.flush()
                cut.unlink()
                os._exit(1)
        sink.write(line)
        sink.flush()
    with cutting:
        os._exit(0)


threading.Thread(target=carry, args=("in", sys.stdin.buffer, relay.stdin), daemon=True).start()
carry("out", relay.stdout, sys.stdout.buffer)
