"""Runs each test against each driver that it applies to, sharing the started harness."""

import pytest

pytest.register_assert_rewrite("tests.conformance.scene")

from tests.conformance.scene import Scene  # noqa: E402
from tests.rig import harnesses  # noqa: E402


def _parameter(driver):
    marks = [pytest.mark.xdist_group(f"conformance-{driver.__name__}")]
    if driver.programs:
        marks.append(pytest.mark.harness)
    return pytest.param(driver, id=f"{driver.provider}-{driver.__name__}", marks=marks)


def pytest_collection_modifyitems(items):
    """A state that a harness does not have makes no test, rather than a skipped one."""

    def applies(item):
        condition = getattr(getattr(item, "function", None), "applies_to", None)
        return condition is None or condition(item.callspec.params["driver"])

    items[:] = filter(applies, items)


@pytest.fixture(scope="module", params=[_parameter(driver) for driver in harnesses.drivers()])
def driver(request):
    return request.param


@pytest.fixture(scope="module")
def _running(driver):
    scenes = []
    yield scenes
    for scene in scenes:
        scene.close()


@pytest.fixture
def scene(request, driver, _running):
    """The previous test's scene, unless that test failed or wrecked it."""
    if not _running:
        _running.append(Scene(driver))
    scene = _running[0]
    failures = request.session.testsfailed
    yield scene
    scene.model.reset()
    try:
        scene.audit()
    except BaseException:
        scene.reusable = False
        raise
    finally:
        if not scene.reusable or request.session.testsfailed > failures:
            _running.pop().close()
