"""The listening end of a Unix socket."""

import socket
import struct
import sys
from pathlib import Path

_SOL_LOCAL, _LOCAL_PEERPID = 0, 2  # macOS


def listen(address: Path) -> socket.socket:
    """Listen at `address`, in place of whatever a dead process left there."""
    if sys.platform == "win32":
        raise OSError("Windows has no Unix sockets")
    listener = socket.socket(socket.AF_UNIX)
    try:
        address.unlink(missing_ok=True)
        listener.bind(str(address))
        address.chmod(0o600)
        listener.listen(128)
    except OSError:
        listener.close()
        raise
    return listener


def peer_pid(connection: socket.socket) -> int:
    """The process at the other end, as the kernel names it."""
    if sys.platform == "linux":
        credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
        return int(struct.unpack("3i", credentials)[0])
    return connection.getsockopt(_SOL_LOCAL, _LOCAL_PEERPID)
