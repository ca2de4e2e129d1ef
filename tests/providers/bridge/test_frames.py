"""Whatever a bridge sends, the client gets a frame or an OSError."""

import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from axiowl.model import Condition
from axiowl.providers.plumbing.bridge import frames, roster
from tests.providers.bridge.fuzzing import json_values


class Trickle:
    def __init__(self, data, step):
        self.data, self.step = data, step

    def settimeout(self, seconds):
        pass

    def recv(self, size):
        size = min(size, self.step)
        piece, self.data = self.data[:size], self.data[size:]
        return piece


@given(st.lists(json_values, max_size=4), st.integers(1, 50))
def test_frames_come_back_whole_however_the_bytes_are_split(values, step):
    sent = b"".join(frames.encode({"result": value}) for value in values)
    channel = frames.Channel(Trickle(sent, step))
    assert [channel.read(60)["result"] for _ in values] == values
    with pytest.raises(ConnectionError):
        channel.read(60)


@given(st.binary() | json_values.map(lambda value: json.dumps({"v": value}).encode()))
def test_noise_is_an_error_and_never_a_frame_of_another_version(noise):
    with contextlib.suppress(frames.FrameError):
        version = frames.Channel(Trickle(noise + b"\n", 7)).read(60)["v"]
        assert (type(version), version) == (int, frames.PROTOCOL)


@pytest.mark.parametrize(
    "line",
    [b"[" * 100_000 + b"\n", b'{"v":1,"x":"' + b"x" * frames.MAX_FRAME_BYTES + b'"}\n'],
    ids=["deep", "long"],
)
def test_a_frame_is_bounded(line):
    with pytest.raises(frames.FrameError):
        frames.Channel(Trickle(line, 1 << 16)).read(60)


FIELDS = ("waiting", "bypassed", "pid", "seat", "fresh_since", "title", "detail")
announcements = json_values | st.fixed_dictionaries(
    {"id": st.text(), "condition": st.sampled_from(["idle", "busy", "asleep"])},
    optional=dict.fromkeys(FIELDS, json_values),
)


@given(st.lists(announcements, max_size=3))
def test_an_announcement_is_well_typed_or_rejected(sessions):
    with contextlib.suppress(frames.FrameError):
        bridge = roster._described(roster.Bridge("a", 1), {"result": {"sessions": sessions}})
        for session_id, presence, title, *_ in bridge.sessions:
            assert session_id
            assert isinstance(presence.condition, Condition)
            assert type(presence.pid) in (int, type(None))
            assert type(presence.bypassed) in (bool, type(None))
            assert type(title) in (str, type(None))
