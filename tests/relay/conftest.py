import pytest

from tests.core import folder_harness
from tests.relay.machines import Client, Server
from tests.rig import Sandbox


@pytest.fixture
def here(sandbox):
    folder_harness.provide(sandbox)
    sandbox.state.mkdir()
    (sandbox.state / "config.toml").write_text('node_name = "laptop"')
    return sandbox


@pytest.fixture
def there():
    with Sandbox() as far:
        folder_harness.provide(far)
        yield far


@pytest.fixture
def client(here):
    return Client(here)


@pytest.fixture
def server(there):
    return Server(there).start()
