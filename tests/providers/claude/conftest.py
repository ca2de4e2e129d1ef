import pytest

from axiowl.providers.claude.edge import ClaudeEdge
from tests.providers.claude.stand_in import Heard, StandIn, letter
from tests.rig import eventually


@pytest.fixture
def claude(sandbox):
    stand_in = StandIn(sandbox)
    yield stand_in
    stand_in.close_inbox()


@pytest.fixture
def heard():
    return Heard()


@pytest.fixture
def edge(heard):
    edge = ClaudeEdge()
    edge.serve(heard)
    return edge


@pytest.fixture
def write(edge, claude):
    """Write a letter to the stand-in. Returns the frame that it got, and a way to observe."""

    def write(*args, **sender):
        sent, target = letter(*args, **sender), claude.target
        with edge.route(target, edge.look(target)) as route:
            route.write(sent)
        (frame,) = eventually(lambda: [f for f in claude.frames if f["msg_id"] == sent.message_id])
        return frame, lambda: edge.observe(target, sent, route.mark)

    return write
