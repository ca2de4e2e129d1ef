"""A greeted link. Both ends run this, whoever dialled."""

import threading
import time
from collections import deque
from contextlib import suppress

from axiowl.errors import AxiOwlError
from axiowl.registry import nodes
from axiowl.relay import frames, wire
from axiowl.relay.inbound import Inbound
from axiowl.relay.outbound import Outbound
from axiowl.store import database
from axiowl.store.models import Node
from axiowl.system import links

_PING = 15.0
_SILENCE = 90.0
_NEWS_DELAY = 0.02  # news can wait for more of its kind; mail cannot


class Link:
    """One thread only reads and one only writes, so full pipes cannot deadlock the two ends."""

    def __init__(
        self, channel: wire.Wire, node: Node, hello: frames.Hello, *, trusted: bool
    ) -> None:
        self._wire, self._node = channel, node
        self._inbound = Inbound(node, trusted=trusted)
        self._outbound = Outbound(node.node_id, hello.max_frame_bytes)
        self._replies: deque[frames.Frame] = deque()
        self._heard_at = time.monotonic()
        self._ended: AxiOwlError | None = None

    def run(self) -> None:
        """Carry mail until the link ends, and raise why. Returns if the node's row has changed."""
        with links.announced(self._node.node_id) as bell:
            threading.Thread(
                target=self._read, name=f"link-{self._node.node_id}", daemon=True
            ).start()
            wrote_at = told_at = time.monotonic()
            while self._is_current():
                ended, now = self._ended, time.monotonic()
                lines = [wire.encode(self._replies.popleft()) for _ in range(len(self._replies))]
                if ended is None and now - self._heard_at > _SILENCE:
                    ended = wire.HungUpError(f"no word for {_SILENCE:g} s")
                if ended:
                    with suppress(wire.HungUpError):
                        self._wire.write(*lines)
                    raise ended
                lines += self._outbound.due()
                pause = told_at + _NEWS_DELAY - now
                if pause <= 0 and (news := self._inbound.news()):
                    lines.append(wire.encode(news))
                    told_at = now
                if not lines and now - wrote_at >= _PING:
                    lines.append(wire.encode(frames.Ping()))
                if lines:
                    self._wire.write(*lines)
                    wrote_at = now
                else:
                    bell.wait(pause if pause > 0 else _PING / 3)

    def _is_current(self) -> bool:
        node = nodes.get(self._node.node_id)
        same = (
            "enabled",
            "instance",
            "host",
            "ssh_user",
            "port",
            "key_path",
            "command",
            "last_verified_at",
        )
        return node is not None and all(getattr(node, f) == getattr(self._node, f) for f in same)

    def _read(self) -> None:
        try:
            while True:
                frame = self._wire.read()
                if reply := self._handle(frame):
                    self._replies.append(reply)
                self._heard_at = time.monotonic()
                if reply or isinstance(frame, frames.Stored):
                    links.ring(self._node.node_id)
        except AxiOwlError as error:
            self._ended = error
        except Exception as error:
            self._ended = wire.LinkError(f"{type(error).__name__}: {error}")
        finally:
            database.close()
            links.ring(self._node.node_id)

    def _handle(self, frame: frames.Frame) -> frames.Frame | None:
        match frame:
            case frames.Mail():
                return self._inbound.mail(frame)
            case frames.Ask():
                return self._inbound.ask(frame)
            case frames.News():
                return self._outbound.news(frame)
            case frames.Heard():
                self._inbound.heard(frame)
            case frames.Stored():
                self._outbound.stored(frame)
            case frames.Answer():
                self._outbound.answer(frame)
            case frames.Hello():
                raise wire.LinkError("malformed frame (a second hello)")
        return None
