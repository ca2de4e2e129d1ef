import pytest

from tests.core import folder_harness
from tests.core.desk import Desk


@pytest.fixture
def desk(sandbox, monkeypatch):
    desk = Desk(sandbox, monkeypatch)
    yield desk
    desk.close()


@pytest.fixture
def box(sandbox):
    """The sandbox, for real processes, with the stand-in harness in it."""
    folder_harness.provide(sandbox)
    return sandbox
