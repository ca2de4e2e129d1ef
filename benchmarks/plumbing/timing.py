"""How often to time, and in what order."""

import time
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from random import Random
from typing import TypeVar

Name = TypeVar("Name", bound=Hashable)
Sample = TypeVar("Sample")

_QUICK_SHRINK = 20


@dataclass(frozen=True)
class Effort:
    chosen_rounds: int | None = None
    quick: bool = False

    def rounds(self, usual: int) -> int:
        return self.chosen_rounds or usual

    def size(self, full: int) -> int:
        return max(1, full // _QUICK_SHRINK) if self.quick else full

    def __str__(self) -> str:
        inputs = "QUICK: shrunken inputs, which show nothing" if self.quick else "full-size inputs"
        return f"{inputs}, {self.chosen_rounds or 'the usual'} rounds; times are medians"


def ms_since(started: float) -> float:
    return (time.monotonic() - started) * 1000


def interleave(
    arms: Mapping[Name, Callable[[], Sample]],
    rounds: int,
    *,
    warm_up: int = 1,
    rest: float = 0.02,
) -> dict[Name, list[Sample]]:
    """Run every arm once a round, in a new order each time, so that drift hits all alike.

    `rest` seconds before each let the background work of the one before it end.
    """
    random, order = Random(0), list(arms)
    samples: dict[Name, list[Sample]] = {name: [] for name in arms}
    for _ in range(warm_up + rounds):
        random.shuffle(order)
        for name in order:
            time.sleep(rest)
            samples[name].append(arms[name]())
    return {name: taken[warm_up:] for name, taken in samples.items()}
