"""A WebSocket client over any local stream.

websockets' own clients want a real socket, which a named pipe is not, and load TLS.
"""

import threading
import time
from collections import deque

from websockets.client import ClientProtocol
from websockets.frames import DATA_OPCODES, Frame
from websockets.protocol import State
from websockets.uri import parse_uri

from axiowl.system.sockets import Stream

_MAX_MESSAGE_BYTES = 256 << 20


class WebSocket:
    """Every failure is an OSError. One thread may receive while others send."""

    def __init__(self, stream: Stream, path: str, timeout: float) -> None:
        """`timeout` bounds the handshake. After it, the stream's own bounds each wait."""
        self._stream = stream
        self._wire = ClientProtocol(parse_uri(f"ws://localhost{path}"), max_size=_MAX_MESSAGE_BYTES)
        self._using_wire = threading.Lock()
        self._pieces: list[bytes] = []
        self._unread: deque[bytes] = deque()
        deadline = time.monotonic() + timeout
        stream.settimeout(timeout)
        self._wire.send_request(self._wire.connect())
        self._flush()
        while self._wire.state is State.CONNECTING:
            self._read(deadline)

    def send(self, text: str) -> None:
        with self._using_wire:
            if self._wire.state is not State.OPEN:
                raise ConnectionResetError("the other end hung up")
            self._wire.send_text(text.encode())
            self._flush()

    def receive(self, deadline: float | None = None) -> bytes:
        """The next message. `deadline` is by `time.monotonic`."""
        while not self._unread:
            self._read(deadline)
        return self._unread.popleft()

    def _flush(self) -> None:
        for data in filter(None, self._wire.data_to_send()):
            self._stream.sendall(data)

    def _read(self, deadline: float | None) -> None:
        if deadline is not None:
            if (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError("timed out")
            self._stream.settimeout(left)
        if not (data := self._stream.recv(1 << 16)):
            raise ConnectionResetError("the other end hung up")
        with self._using_wire:
            self._wire.receive_data(data)
            if failure := self._wire.handshake_exc or self._wire.parser_exc:
                raise OSError(f"the WebSocket failed: {failure}")
            for event in self._wire.events_received():
                if isinstance(event, Frame) and event.opcode in DATA_OPCODES:
                    self._pieces.append(bytes(event.data))
                    if event.fin:
                        self._unread.append(b"".join(self._pieces))
                        self._pieces.clear()
            self._flush()  # answers a ping
