from tests.core.conftest import box, desk  # noqa: F401
