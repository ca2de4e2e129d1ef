"""The sockets at which Claude Code answers us.

A native reply names nothing but the socket, so each sender has its own. Claude Code writes only
to sockets that lie beside its own, and to pipes that are named like its own.
"""

import hashlib
import json
import logging
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from axiowl import paths
from axiowl.providers.claude import holds, keys, records
from axiowl.providers.claude.home import PROVIDER
from axiowl.providers.edge import Events, Report, Seen
from axiowl.providers.plumbing.holder_files import publish
from axiowl.system import sockets

MAX_SOCKETS = 128  # past it, the sender who has been silent longest loses its socket

_MAX_FRAME_BYTES = 4 << 20
_READ_SECONDS = 2
_PAUSE_SECONDS = 0.1

log = logging.getLogger(__name__)


class ReturnPath(NamedTuple):
    """Whose socket it is, and where the sessions that may write to it keep their records."""

    sender_id: str
    root: str
    folder: str

    def address(self) -> str:
        tag = hashlib.sha256(ascii((paths.state_root(), *self)).encode()).hexdigest()
        name = f"cc-msg-{tag[:32]}" if sys.platform == "win32" else f"axiowl-{tag[:12]}.sock"
        return str(Path(self.folder, name))


class ReplySockets:
    def __init__(self, events: Events) -> None:
        self._events = events
        self._list = paths.run_file("claude-reply-sockets.json")
        self._open: dict[ReturnPath, sockets.Listener] = {}  # the most recently used comes last
        self._followed: dict[str, list[Report]] = {}
        self._lock = threading.Lock()
        self._reopen()

    def address_for(self, path: ReturnPath) -> str:
        """Listen for that sender. Raises OSError if that cannot be done."""
        with self._lock:
            if path in self._open and self._open[path].is_in_place():
                self._open[path] = self._open.pop(path)
            else:
                self._listen(path)
                paths.create_state_root()
                publish(self._list, json.dumps(list(self._open)).encode())
            return path.address()

    @contextmanager
    def following(self, message_id: str) -> Iterator[list[Report]]:
        """Collect the notices about one message for its writer, in place of reporting them."""
        reports = self._followed[message_id] = []
        try:
            yield reports
        finally:
            with self._lock:
                del self._followed[message_id]

    def _reopen(self) -> None:
        """Listen where the last worker did: sessions still hold those addresses."""
        with suppress(OSError, ValueError, TypeError):
            for path in json.loads(self._list.read_bytes()):
                with suppress(OSError):  # its folder went with a reboot
                    self._listen(ReturnPath(*path))

    def _listen(self, path: ReturnPath) -> None:
        if path in self._open:
            self._drop(path)
        address = path.address()
        listener = sockets.Listener(address)
        if keys.ARE_REQUIRED:
            try:
                keys.publish(Path(path.root), address)
            except OSError:
                listener.close()
                raise
        self._open[path] = listener
        threading.Thread(target=self._serve, args=(path, listener), daemon=True).start()
        if len(self._open) > MAX_SOCKETS:
            self._drop(next(iter(self._open)))

    def _drop(self, path: ReturnPath) -> None:
        if keys.ARE_REQUIRED:
            keys.withdraw(Path(path.root), path.address())
        self._open.pop(path).close()

    def _serve(self, path: ReturnPath, listener: sockets.Listener) -> None:
        """One connection at a time, so that a hold is reported before its release."""
        while listener.is_open:
            try:
                stream, pid = listener.accept()
            except OSError:
                time.sleep(_PAUSE_SECONDS)  # it was closed, or we are short of descriptors
                continue
            try:
                stream.settimeout(_READ_SECONDS)
                with closing(stream), stream.makefile("rb") as lines:
                    while line := lines.readline(_MAX_FRAME_BYTES):
                        self._take(line, path, pid)
            except Exception as error:  # one bad frame must not deafen us to the rest
                log.warning("a frame from Claude Code was lost: %s", error)

    def _take(self, line: bytes, path: ReturnPath, pid: int) -> None:
        from axiowl.providers.claude import frames

        frame = frames.parse(line)
        if isinstance(frame, frames.Reply):
            author = records.of_process(Path(path.root), pid)
            if author is None:
                raise LookupError(f"process {pid} is no Claude Code session")
            self._events.reply(PROVIDER, author.session_id, path.sender_id, frame.text())
        elif frame and (report := frame.report()):
            for message_id in frame.message_ids():
                self._report(message_id, report)

    def _report(self, message_id: str, report: Report) -> None:
        (holds.remember if report.seen is Seen.HELD else holds.forget)(message_id)
        with self._lock:
            if message_id in self._followed:
                return self._followed[message_id].append(report)
        return self._events.report(message_id, report)
