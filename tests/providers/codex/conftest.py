import pytest

from tests.rig import ModelServer, Sandbox
from tests.rig.harnesses.codex import Codex


@pytest.fixture(scope="module")
def _shared_codex():
    with Sandbox() as box, ModelServer() as model:
        yield Codex(box, model).start(install=False)


@pytest.fixture
def codex(_shared_codex, sandbox):
    """The real Codex, in one home for the whole module."""
    with _shared_codex.sandbox.as_environment():
        yield _shared_codex
    _shared_codex.model.reset()
