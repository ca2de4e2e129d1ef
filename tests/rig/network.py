"""A private network namespace that holds only loopback, where the platform allows one.

Root enters it by itself and can step out again. Other users need a user namespace too,
which has no way back, so they run a whole command in one:

    python -m tests.rig.offline COMMAND...
"""

import contextlib
import ctypes
import os
import socket
import struct
import sys
from pathlib import Path

CLONE_NEWNET = 0x40000000
CLONE_NEWUSER = 0x10000000
SIOCSIFFLAGS = 0x8914
IFF_UP = 0x1
OWN_NAMESPACE = "/proc/thread-self/ns/net"

_way_back = None


def go_offline():
    """Move this thread, and all that it starts, off the network. Return whether it could."""
    global _way_back
    if _way_back is not None:
        return True
    if sys.platform != "linux":
        return False
    outer = os.open(OWN_NAMESPACE, os.O_RDONLY)
    if ctypes.CDLL(None).unshare(CLONE_NEWNET) != 0:
        os.close(outer)
        return False
    _way_back = outer
    _raise_loopback()
    return True


@contextlib.contextmanager
def online():
    """Undo `go_offline` for a while, to reach a package index."""
    if _way_back is None:
        yield
        return
    inner = os.open(OWN_NAMESPACE, os.O_RDONLY)
    _enter(_way_back)
    try:
        yield
    finally:
        _enter(inner)
        os.close(inner)


def namespace(pid="thread-self"):
    """The network namespace of a process, or None where that cannot be told."""
    try:
        return Path(f"/proc/{pid}/ns/net").readlink()
    except OSError:
        return None


def _enter(descriptor):
    if ctypes.CDLL(None, use_errno=True).setns(descriptor, CLONE_NEWNET) != 0:
        raise OSError(ctypes.get_errno(), "cannot change network namespace")


def _raise_loopback():
    import fcntl

    with socket.socket() as probe:
        fcntl.ioctl(probe, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def go_offline_for_good():
    """What a user other than root can do. The process must have no other thread."""
    if sys.platform != "linux":
        return False
    user, group = os.getuid(), os.getgid()
    if ctypes.CDLL(None).unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0:
        return False
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    _raise_loopback()
    return True
