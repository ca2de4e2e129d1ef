"""Named pipes, against a listener made here."""

import _winapi
import threading

import psutil
import pytest

from axiowl.providers.plumbing.bridge.frames import Channel
from axiowl.system import sockets
from tests.rig import PATIENCE, unique


class OnePipe:
    """One instance of a pipe in byte mode, as Node makes it."""

    def __init__(self):
        self.address = unique(r"\\.\pipe\test")
        self._handle = _winapi.CreateNamedPipe(
            self.address, _winapi.PIPE_ACCESS_DUPLEX, 0, 1, 4096, 4096, 0, 0
        )

    def read(self):
        return _winapi.ReadFile(self._handle, 1 << 16)[0]

    def write(self, data):
        _winapi.WriteFile(self._handle, data)

    def close(self):
        if self._handle:
            _winapi.CloseHandle(self._handle)
        self._handle = None


@pytest.fixture
def listener():
    listening = OnePipe()
    yield listening
    listening.close()


@pytest.fixture
def stream(listener):
    connected = sockets.connect(listener.address, PATIENCE)
    yield connected
    connected.close()


def test_a_frame_far_larger_than_the_pipe_goes_there_and_back(listener, stream):
    def echo():
        line = b""
        while not line.endswith(b"\n"):
            line += listener.read()
        listener.write(line)

    threading.Thread(target=echo, daemon=True).start()
    channel, text = Channel(stream), "ü\r\n\x1a" * 50_000
    channel.write({"text": text}, PATIENCE)
    assert channel.read(PATIENCE)["text"] == text


def test_a_read_times_out_and_loses_nothing_that_comes_later(listener, stream):
    stream.settimeout(0.05)
    with pytest.raises(TimeoutError):
        stream.recv(100)
    listener.write(b"late")
    stream.settimeout(PATIENCE)
    assert stream.recv(100) == b"late"


def test_a_write_that_nobody_reads_times_out(stream):
    stream.settimeout(0.05)
    with pytest.raises(TimeoutError):
        stream.sendall(b"x" * 1_000_000)


def test_a_listener_that_hangs_up_ends_the_stream_after_its_last_words(listener, stream):
    listener.write(b"bye")
    listener.close()
    assert [stream.recv(100), stream.recv(100)] == [b"bye", b""]
    with pytest.raises(ConnectionError):
        stream.sendall(b"hello?")


def test_a_busy_pipe_times_out_and_an_absent_one_is_not_found(listener, stream):
    with pytest.raises(TimeoutError):
        sockets.connect(listener.address, 0.05)
    with pytest.raises(FileNotFoundError):
        sockets.connect(listener.address + "-gone", PATIENCE)


def test_a_file_is_never_opened_as_a_pipe(sandbox):
    file = sandbox.workspace / "notes.txt"
    file.touch()
    with pytest.raises(FileNotFoundError):
        sockets.connect(str(file), PATIENCE)
    with pytest.raises(ConnectionRefusedError, match="not a named pipe"):
        sockets.connect(rf"\\.\pipe\..\{file}", PATIENCE)


def test_another_users_pipe_is_refused(listener, monkeypatch):
    """Wine has one user, so the two owners' names are stand-ins."""
    names = iter(["somebody else", "me"])
    monkeypatch.setattr(psutil.Process, "username", lambda _: next(names))
    with pytest.raises(ConnectionRefusedError, match="another user"):
        sockets.connect(listener.address, PATIENCE)
