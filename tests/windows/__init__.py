"""The tests that run on Windows Python: `python -m tests.windows [PYTEST ARGS]`."""
