"""A listener behaves alike as a Unix socket and as a named pipe."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from axiowl.system import sockets
from tests.rig import PATIENCE, unique


@pytest.fixture
def address():
    return sockets.address_prefix() + unique("test")


@pytest.fixture
def listener(address):
    with closing(sockets.Listener(address)) as listening:
        yield listening


def test_each_client_is_named_and_read_even_if_it_has_left(listener, address):
    for text in (b"one\n", b"two\n"):
        with closing(sockets.connect(address, PATIENCE)) as client:
            client.sendall(text)
        stream, pid = listener.accept(PATIENCE)
        with closing(stream), stream.makefile("rb") as lines:
            assert (list(lines), pid) == ([text], os.getpid())


def test_a_wait_that_times_out_costs_no_later_client(listener, address):
    with pytest.raises(TimeoutError):
        listener.accept(0.01)
    with closing(sockets.connect(address, PATIENCE)) as client:
        with closing(listener.accept(PATIENCE)[0]) as stream:
            stream.sendall(b"hello")
        assert client.recv(100) == b"hello"


def test_a_writer_can_wait_until_it_has_been_read(listener, address):
    with closing(sockets.connect(address, PATIENCE)) as client, ThreadPoolExecutor() as pool:
        client.sendall(b"hello")
        waiting = pool.submit(sockets.await_reading, client, 3600)
        with closing(listener.accept(PATIENCE)[0]) as stream:
            with pytest.raises(TimeoutError):
                waiting.result(0.05)
            assert stream.recv(100) == b"hello"
        waiting.result(PATIENCE)


def test_closing_wakes_its_waiter_and_leaves_nothing(listener, address):
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(listener.accept)
        with pytest.raises(TimeoutError):
            waiting.result(0.05)
        listener.close()
        assert isinstance(waiting.exception(PATIENCE), OSError)
    assert not listener.is_open
    assert not Path(address).exists()
    with pytest.raises(FileNotFoundError):
        sockets.connect(address, PATIENCE)


def test_it_knows_when_it_can_no_longer_be_found(listener, address):
    assert listener.is_in_place()
    Path(address).unlink()
    assert not listener.is_in_place()
