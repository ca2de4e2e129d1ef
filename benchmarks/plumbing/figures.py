"""A figure, what it is compared with, and whether that meets its target."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple


class Target(NamedTuple):
    of: Literal["value", "ratio", "excess"]
    bound: float
    at_least: bool = False


def at_most(value: float) -> Target:
    return Target("value", value)


def at_most_times(ratio: float) -> Target:
    return Target("ratio", ratio)


def at_least_times(ratio: float) -> Target:
    return Target("ratio", ratio, at_least=True)


def at_most_over(excess: float) -> Target:
    return Target("excess", excess)


@dataclass(frozen=True)
class Figure:
    """A value of `math.inf` is something that never happened."""

    what: str
    value: float
    unit: str
    versus: str = ""
    baseline: float | None = None
    target: Target | None = None
    samples: Sequence[float] = ()

    @property
    def ratio(self) -> float | None:
        if self.baseline is None or self.baseline <= 0:
            return None
        return self.value / self.baseline

    @property
    def met(self) -> bool | None:
        if self.target is None:
            return None
        of, limit, at_least = self.target
        if of != "value":
            limit = self.baseline * limit if of == "ratio" else self.baseline + limit
        return math.isfinite(self.value) and (
            self.value >= limit if at_least else self.value <= limit
        )

    def _target_in_words(self) -> str:
        of, bound, at_least = self.target
        spelled = {"value": "{:g} {}", "ratio": "{:g}x", "excess": "+{:g} {}"}[of]
        return f"{'>=' if at_least else '<='} {spelled.format(bound, self.unit)}"

    def __str__(self) -> str:
        parts = [f"{self.what:<52}{_amount(self.value, self.unit):>12}"]
        if self.samples and math.isfinite(self.value):
            parts.append(f"(worst of {len(self.samples)}: {_amount(max(self.samples), '')})")
        if self.baseline is not None:
            parts.append(f"vs {self.versus} {_amount(self.baseline, self.unit)}")
            if self.target and self.target.of == "excess":
                parts.append(f"= {self.value - self.baseline:+.1f} {self.unit}")
            elif self.ratio and math.isfinite(self.ratio):
                parts.append(f"= {self.ratio:.2f}x")
        if self.target:
            parts.append(f"[{self._target_in_words()}: {'met' if self.met else 'MISSED'}]")
        return " ".join(parts)

    def as_json(self) -> dict:
        return {
            "what": self.what,
            "value": _finite(self.value),
            "unit": self.unit,
            "versus": self.versus or None,
            "baseline": _finite(self.baseline),
            "ratio": _finite(self.ratio),
            "target": self.target and self._target_in_words(),
            "met": self.met,
            "samples": list(map(_finite, self.samples)),
        }


def median_ms(
    what: str,
    samples: Sequence[float],
    versus: str = "",
    baseline: Sequence[float] = (),
    target: Target | None = None,
) -> Figure:
    """The median of these milliseconds, against the median of the baseline's."""
    usual = statistics.median(baseline) if baseline else None
    return Figure(what, statistics.median(samples), "ms", versus, usual, target, samples)


def _amount(value: float, unit: str) -> str:
    if math.isinf(value):
        return "never"
    digits = 0 if abs(value) >= 100 else 1 if abs(value) >= 1 else 2
    return f"{value:,.{digits}f} {unit}".strip()


def _finite(value: float | None) -> float | None:
    return round(value, 3) if value is not None and math.isfinite(value) else None
