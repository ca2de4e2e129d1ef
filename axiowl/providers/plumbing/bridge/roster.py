"""Which bridges run, and which sessions they hold. `list agents` comes here: no pydantic."""

import os
import re
import time
from collections.abc import Container
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from axiowl.model import Condition, Json, Waiting
from axiowl.providers.edge import Presence
from axiowl.providers.plumbing.bridge.frames import Channel, FrameError, OtherProtocolError
from axiowl.system import sockets
from axiowl.system.processes import is_running

T = TypeVar("T")

_SILENT = "its AxiOwl bridge does not answer; the program may be suspended or overloaded"


class Announced(NamedTuple):
    """A session as its bridge describes it. `presence.handle` is the bridge's address."""

    session_id: str
    presence: Presence
    title: str | None
    workspace: str | None
    facts: Json  # the whole announcement, unchecked


class Bridge(NamedTuple):
    address: str
    pid: int  # of the bridge's own process
    version: str | None = None  # the AxiOwl that installed it
    sessions: tuple[Announced, ...] = ()
    facts: Json | None = None  # the whole reply, unchecked
    trouble: str = ""  # why it runs but cannot be used; its sessions are then not known


def address_for(kind: str, prefix: str) -> str:
    """A fresh address at which a bridge in this process may listen."""
    return f"{prefix}bridge-{kind}-{os.getpid()}-{os.urandom(3).hex()}"


def running(kind: str, timeout: float = 2.0, *, skip: Container[int] = ()) -> list[Bridge]:
    """Every bridge of a kind, but for the pids in `skip`. Stuck ones share one time-out."""
    bridges, asked = [], []
    with ExitStack() as opened:
        for bridge in listed(kind):
            if bridge.pid in skip:
                continue
            try:
                channel = Channel(sockets.connect(bridge.address, timeout))
                opened.callback(channel.close)
                channel.write({"op": "sessions"}, timeout)
                asked.append((bridge, channel))
            except (ConnectionError, FileNotFoundError):
                _sweep(bridge)
            except OSError:
                bridges.append(bridge._replace(trouble=_SILENT))
        deadline = time.monotonic() + timeout
        for bridge, channel in asked:
            try:
                bridges.append(_described(bridge, channel.read(deadline - time.monotonic())))
            except ConnectionError:
                continue  # its host is closing
            except OtherProtocolError as error:
                trouble = f"its bridge is from another AxiOwl ({error}); restart the program"
                bridges.append(bridge._replace(trouble=trouble))
            except FrameError as error:
                bridges.append(bridge._replace(trouble=f"its AxiOwl bridge is faulty: {error}"))
            except OSError:
                bridges.append(bridge._replace(trouble=_SILENT))
    return bridges


def listed(kind: str) -> list[Bridge]:
    """The addresses in use by a kind, stale ones included. Nothing is asked of them."""
    prefix = sockets.address_prefix()
    pattern = re.compile(re.escape(f"bridge-{kind}-") + r"([0-9]{1,10})-[0-9a-f]+")
    matches = map(pattern.fullmatch, sorted(os.listdir(prefix)))  # noqa: PTH208 (it is quicker)
    return [Bridge(prefix + match[0], int(match[1])) for match in matches if match]


def _sweep(bridge: Bridge) -> None:
    # A living process may be between bind and listen, which also refuses.
    if not is_running(bridge.pid):
        with suppress(OSError):
            Path(bridge.address).unlink()


def _described(bridge: Bridge, reply: Json) -> Bridge:
    result = reply.get("result")
    if not isinstance(result, dict) or not isinstance(result.get("sessions"), list):
        raise FrameError(str(reply.get("error", "it lists no sessions"))[:200])
    return bridge._replace(
        version=_optional(reply, "axiowl", str),
        sessions=tuple(_announced(bridge, facts) for facts in result["sessions"]),
        facts=result,
    )


def _announced(bridge: Bridge, facts: Any) -> Announced:
    if not isinstance(facts, dict) or not (session_id := _optional(facts, "id", str)):
        raise FrameError("it announces a session with no id")
    waiting = _optional(facts, "waiting", str)
    try:
        presence = Presence(
            Condition(_optional(facts, "condition", str) or ""),
            detail=_optional(facts, "detail", str) or "",
            waiting=Waiting(waiting) if waiting else None,
            bypassed=_optional(facts, "bypassed", bool),
            pid=_optional(facts, "pid", int),
            seat=_optional(facts, "seat", str),
            fresh_since=_optional(facts, "fresh_since", float)
            or _optional(facts, "fresh_since", int),
            handle=bridge.address,
        )
    except ValueError as error:
        raise FrameError(str(error)[:200]) from None
    title, workspace = _optional(facts, "title", str), _optional(facts, "workspace", str)
    return Announced(session_id, presence, title, workspace, facts)


def _optional(facts: Json, key: str, kind: type[T]) -> T | None:
    value = facts.get(key)
    return value if type(value) is kind else None
