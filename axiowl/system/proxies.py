"""A socket to a program that relays its standard input and output to somewhere."""

import os
import socket
import subprocess
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress

from axiowl.system import programs

_CHUNK_BYTES = 1 << 16


def connect(argv: Sequence[str], env: Mapping[str, str]) -> socket.socket:
    """Closing the socket closes the program's input, and its exit ends the stream."""
    pipe = subprocess.PIPE
    program = subprocess.Popen(
        programs.command(argv, env), env=env, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
    )
    stdin, stdout = program.stdin, program.stdout
    assert stdin and stdout
    ours, theirs = socket.socketpair()

    def feed() -> None:
        with suppress(OSError), stdin:
            while chunk := theirs.recv(_CHUNK_BYTES):
                stdin.write(chunk)
                stdin.flush()

    def drain() -> None:
        with theirs, stdout, suppress(OSError):
            while chunk := os.read(stdout.fileno(), _CHUNK_BYTES):
                theirs.sendall(chunk)
            theirs.shutdown(socket.SHUT_RDWR)
        program.wait()

    for direction in (feed, drain):
        threading.Thread(target=direction, daemon=True).start()
    return ours
