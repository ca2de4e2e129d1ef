import pytest
from hypothesis import HealthCheck, settings

from tests.core import folder_harness
from tests.core.desk import Desk

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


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
