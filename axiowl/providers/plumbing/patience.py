"""Waiting for something that is safe to ask again. Never put a provider write in here."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def wait_for(ask: Callable[[], T | None], seconds: float, *, slowest: float = 0.1) -> T | None:
    """The first truthy answer of `ask`, or None after `seconds`."""
    if answer := ask():
        return answer
    import tenacity

    asking = tenacity.Retrying(
        retry=tenacity.retry_if_result(lambda answer: not answer),
        wait=tenacity.wait_exponential(multiplier=0.002, exp_base=1.3, max=slowest),
        stop=tenacity.stop_after_delay(seconds),
        retry_error_callback=lambda _: None,
    )
    return asking(ask)
