"""The wire format: one JSON object a line, of bounded size, that names its protocol version."""

import json
import time

from axiowl.model import Json
from axiowl.system.sockets import Stream

PROTOCOL = 1
MAX_FRAME_BYTES = 4 << 20  # the largest body, with every character escaped, fits twice


class FrameError(OSError):
    """The other end sent something that is not a frame."""


class OtherProtocolError(FrameError):
    """The other end speaks another version of the protocol."""


def encode(frame: Json) -> bytes:
    line = json.dumps({"v": PROTOCOL, **frame}, separators=(",", ":")).encode()
    if len(line) > MAX_FRAME_BYTES:
        raise FrameError(f"a frame may hold {MAX_FRAME_BYTES} bytes")
    return line + b"\n"


def decode(line: bytes) -> Json:
    try:
        frame = json.loads(line)
    except (ValueError, RecursionError):
        raise FrameError("a frame is not JSON") from None
    if not isinstance(frame, dict) or type(frame.get("v")) is not int:
        raise FrameError("a frame names no protocol version")
    if frame["v"] != PROTOCOL:
        raise OtherProtocolError(f"it speaks protocol {frame['v']}, not {PROTOCOL}")
    return frame


class Channel:
    """Frames over a stream. Every failure is an OSError."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._unread = bytearray()

    def write(self, frame: Json, timeout: float | None) -> None:
        self._stream.settimeout(timeout)
        self._stream.sendall(encode(frame))

    def read(self, timeout: float) -> Json:
        """The next frame. The time-out is for all of it, however it trickles in."""
        deadline, searched = time.monotonic() + timeout, 0
        while (end := self._unread.find(b"\n", searched, MAX_FRAME_BYTES + 1)) < 0:
            searched = len(self._unread)
            if searched > MAX_FRAME_BYTES:
                raise FrameError(f"a frame is longer than {MAX_FRAME_BYTES} bytes")
            left = deadline - time.monotonic()
            if left <= 0 and searched:
                raise TimeoutError("timed out")
            self._stream.settimeout(max(left, 0.01))
            if not (received := self._stream.recv(1 << 16)):
                raise ConnectionResetError("the other end hung up")
            self._unread += received
        line = bytes(self._unread[:end])
        del self._unread[: end + 1]
        return decode(line)

    def close(self) -> None:
        self._stream.close()
