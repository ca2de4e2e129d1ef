"""The holder itself: it runs one program for `holder.resume`, then clears up after it."""

import json
import os
import queue
import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

from axiowl.model import Json
from axiowl.providers.plumbing import jsonl
from axiowl.providers.plumbing.holder_files import Order, RunFiles, SessionLock, publish
from axiowl.system import doorbell, locks, programs

_POLL_SECONDS = 0.1
_GRACE_SECONDS = 5  # between asking a program to end and killing it
_KEEP_SECONDS = 60  # for the edge to read what a finished program printed


class Holder:
    def __init__(self, files: RunFiles) -> None:
        self._files = files
        self._order = Order(*json.loads(files.order.read_bytes()))
        self._bell = doorbell.Doorbell(files.bell)
        self._input: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._printed: Json = {}
        self._size, self._heard_at = 0, time.monotonic()

    def hold(self) -> None:
        session = SessionLock(Path(self._order.lock))
        lock = locks.try_acquire(session.path)
        if lock is None:
            return self._answer(held=True)
        try:
            if session.program_runs():
                return self._answer(held=True)
            try:
                program = self._start()
            except OSError as error:
                return self._answer(error=error.strerror or str(error))
            session.note_program(program.pid)
            self._answer(pid=program.pid)
            status = self._attend(program)
            with suppress(OSError):  # on Windows, while somebody reads it
                session.note.unlink()
        finally:
            os.close(lock)
        return publish(self._files.exit, str(status).encode())

    def linger(self) -> None:
        files, deadline = self._files, time.monotonic() + _KEEP_SECONDS
        while files.order.exists() and not files.discard.exists() and time.monotonic() < deadline:
            if self._deserted():
                return
            self._bell.wait(0.5)

    def _answer(self, **answer: object) -> None:
        publish(self._files.started, json.dumps(answer).encode())

    def _start(self) -> "subprocess.Popen[bytes]":
        order = self._order
        with self._files.output.open("wb") as output, self._files.errors.open("wb") as errors:
            program = subprocess.Popen(
                programs.command(order.argv, os.environ),
                cwd=order.cwd,
                env={**os.environ, "PWD": order.cwd},
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=errors,
            )
        threading.Thread(target=self._feed, args=(program.stdin,), daemon=True).start()
        return program

    def _feed(self, stdin: IO[bytes]) -> None:
        """On a thread of its own, because a program that does not read would block the rest."""
        with suppress(OSError), stdin:
            for piece in iter(self._input.get, None):
                stdin.write(piece)
                stdin.flush()

    def _attend(self, program: "subprocess.Popen[bytes]") -> int:
        files, is_open = self._files, True
        while program.poll() is None:
            if files.stop.exists() or not files.order.exists() or self._deserted():
                return _end(program)
            with suppress(FileNotFoundError):  # the state root is being deleted
                closing = files.close.exists()  # asked first, so that no piece is left behind
                if is_open and (self._pass_input() or closing or self._turn_is_over()):
                    is_open = False
                    self._input.put(None)
            self._bell.wait(_POLL_SECONDS)
        return program.returncode

    def _deserted(self) -> bool:
        """Whether whoever started us has gone without making its write."""
        kept = self._files.kept.exists
        return not kept() and not locks.is_held(self._files.starter) and not kept()

    def _pass_input(self) -> bool:
        """Queue the new pieces, and say whether the last has come."""
        for piece in sorted(self._files.input.glob("[0-9]*")):
            self._input.put(piece.read_bytes())
            piece.unlink()
            if piece.suffix == ".last":
                return True
        return False

    def _turn_is_over(self) -> bool:
        size = jsonl.size_of(self._files.output)
        if size == self._size:
            return time.monotonic() - self._heard_at > self._order.quiet_seconds
        self._size, self._heard_at = size, time.monotonic()
        rows = jsonl.new_rows(self._files.output, self._printed) if self._order.until else ()
        return any(_matches(row, pattern) for row in rows for pattern in self._order.until)


def _matches(value: object, pattern: object) -> bool:
    if isinstance(pattern, dict) and isinstance(value, dict):
        return all(key in value and _matches(value[key], want) for key, want in pattern.items())
    return value == pattern


def _end(program: "subprocess.Popen[bytes]") -> int:
    program.terminate()
    try:
        return program.wait(_GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        program.kill()
        return program.wait()


def _clear_away_leftovers(turns: Path) -> None:
    """Delete what killed holders left."""
    for folder in turns.iterdir():
        files = RunFiles(folder)
        if files.order.exists() and not any(map(locks.is_held, (files.starter, files.holder))):
            shutil.rmtree(folder, ignore_errors=True)


def main(folder: Path) -> None:
    files = RunFiles(folder)
    alive = locks.acquire(files.holder, _GRACE_SECONDS)
    try:
        _clear_away_leftovers(folder.parent)
        holder = Holder(files)
        holder.hold()
        holder.linger()
    finally:
        os.close(alive)
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    with suppress(FileNotFoundError):  # the state root was deleted
        main(Path(sys.argv[1]))
