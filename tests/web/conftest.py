import pytest

from axiowl.store import database
from tests.core import folder_harness
from tests.rig import Sandbox
from tests.rig.waiting import PATIENCE
from tests.web.service import Service, chromium


@pytest.fixture(autouse=True)
def _store(sandbox):
    yield
    database.close()


@pytest.fixture
def service(sandbox):
    """The page, in a sandbox that knows the stand-in harness `folder`."""
    folder_harness.provide(sandbox)
    return Service(sandbox)


@pytest.fixture(scope="module")
def browser():
    with Sandbox() as box, chromium(box) as started:
        yield started


@pytest.fixture
def tab(browser):
    """A blank tab. No script may fail in it, nor break the page's content-security policy."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    context.set_default_timeout(PATIENCE * 1000)
    tab, complaints = context.new_page(), []
    tab.on("pageerror", lambda error: complaints.append(str(error)))
    tab.on("console", lambda line: "Policy" in line.text and complaints.append(line.text))
    yield tab
    context.close()
    assert complaints == []


@pytest.fixture
def page(tab, service):
    """The page, entered as `axiowl ui` enters it."""
    tab.goto(service.sign_in, wait_until="commit")
    tab.wait_for_selector("#app")
    return tab
