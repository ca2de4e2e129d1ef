"""Frames over a pair of byte streams, and the greeting that opens them."""

import json
from typing import IO

from pydantic import ValidationError

from axiowl import __version__, settings
from axiowl.errors import AxiOwlError
from axiowl.registry import nodes
from axiowl.relay import frames

_GREETING = b'{"type":"hello"'
_MOST_NOISE = 1 << 20


class LinkError(AxiOwlError):
    """The link cannot go on."""


class HungUpError(LinkError):
    pass


def max_frame_bytes() -> int:
    """Room for the largest body with every character escaped."""
    return max(4 << 20, 6 * settings.current().max_body_bytes + (64 << 10))


def encode(frame: frames.Frame) -> bytes:
    return frame.model_dump_json().encode() + b"\n"


def decode(line: bytes) -> frames.Frame:
    try:
        return frames.FRAME.validate_json(line)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        where = ".".join(map(str, first["loc"]))[:100]
        raise LinkError(f"malformed frame ({where}: {first['msg'][:200]})") from None


class Wire:
    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._limit = max_frame_bytes()

    def write(self, *lines: bytes) -> None:
        try:
            self._outgoing.write(b"".join(lines))
            self._outgoing.flush()
        except (OSError, ValueError):
            raise HungUpError("the link broke") from None

    def read(self) -> frames.Frame:
        frame = decode(self._line())
        if isinstance(frame, frames.Goodbye):
            raise HungUpError(f"the other node ended the link: {frame.cause}")
        return frame

    def _line(self) -> bytes:
        try:
            line = self._incoming.readline(self._limit + 1)
        except (OSError, ValueError):
            line = b""
        if len(line) > self._limit:
            raise LinkError(f"oversized frame (the limit is {self._limit} bytes)")
        if not line.endswith(b"\n"):
            raise HungUpError("the link broke")
        return line

    def greet(self) -> None:
        hello = frames.Hello(
            protocol=frames.PROTOCOL,
            version=__version__,
            instance=nodes.own_instance(),
            name=nodes.own_name(),
            max_frame_bytes=self._limit,
        )
        self.write(encode(hello))

    def greeting(self, *, past_noise: bool) -> frames.Hello:
        """The other end's hello. A login may print anything before it, even half a line."""
        line, skipped = self._line(), 0
        while past_noise and _GREETING not in line:
            if (skipped := skipped + len(line)) > _MOST_NOISE:
                raise LinkError("the other end prints, but not AxiOwl's greeting")
            line = self._line()
        line = line[max(0, line.find(_GREETING)) :]
        _check_protocol(line)
        if not isinstance(hello := decode(line), frames.Hello):
            raise LinkError("malformed frame (the first must be hello)")
        return hello


def _check_protocol(line: bytes) -> None:
    """Before validation, since another protocol's hello may have another shape."""
    try:
        said = json.loads(line)
        protocol, version = said["protocol"], str(said.get("version"))[:40]
    except (ValueError, LookupError, TypeError, RecursionError):
        return
    if protocol != frames.PROTOCOL:
        raise LinkError(
            f"versions do not match: AxiOwl {version} speaks relay protocol {str(protocol)[:9]}, "
            f"and {__version__} speaks {frames.PROTOCOL}",
            "Upgrade the older one.",
        )
