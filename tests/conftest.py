"""Isolation that no test can opt out of: AxiOwl writes into the sessions that it finds."""

import contextlib
import signal
import tempfile

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.rig")

from tests.rig import ModelServer, Sandbox, network  # noqa: E402

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Fixes the place of `tmp_path` before TMPDIR starts to point into short-lived sandboxes.
tempfile.gettempdir()


def pytest_configure():
    # A run that is told to stop still tears its sandboxes down.
    signal.signal(signal.SIGTERM, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def _isolated_run():
    """Covers the fixtures that outlive one test."""
    network.go_offline()
    with Sandbox() as outer, outer.as_environment():
        yield


@pytest.fixture(autouse=True)
def sandbox(request):
    """This test's sandbox, which is also the environment of the test's own process."""
    online = request.node.get_closest_marker("network")
    with (
        network.online() if online else contextlib.nullcontext(),
        Sandbox() as box,
        box.as_environment(),
    ):
        yield box


@pytest.fixture
def model():
    with ModelServer() as server:
        yield server
