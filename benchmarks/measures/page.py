"""The page's first view over a large history, in headless Chromium (from the checkout)."""

from benchmarks import page
from benchmarks.plumbing.figures import Figure, at_most
from benchmarks.plumbing.timing import Effort


def measure(effort: Effort):
    taken = page.measure(messages=effort.size(100_000))
    what = f"first view, {taken['messages']:,} messages"
    target = at_most(taken.pop("first_view_target_ms"))
    yield Figure(what, taken.pop("first_view_ms"), "ms", target=target)
    for name, ms in taken.items():
        if name.endswith("_ms"):
            yield Figure(name.removesuffix("_ms").replace("_", " "), ms, "ms")
