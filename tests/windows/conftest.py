import sys

# These are collected where they can run: `python -m tests.windows` starts that Python.
collect_ignore_glob = [] if sys.platform == "win32" else ["test_*.py"]
