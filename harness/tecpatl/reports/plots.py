"""Points and lines on two linear axes, placed in a box. The templates draw them as SVG."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, log10

LEFT, RIGHT, TOP, BOTTOM = 52, 350, 10, 190
_MOST_STEPS = 5


@dataclass(frozen=True, slots=True)
class Point:
    x: float
    y: float
    title: str


@dataclass(frozen=True)
class Series:
    name: str
    points: Sequence[Point]
    joined: bool = False


@dataclass(frozen=True)
class Axis:
    label: str
    ticks: Sequence[float]
    start: int
    end: int

    def place(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.start + share * (self.end - self.start), 1)


@dataclass(frozen=True)
class Plot:
    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]


def plot(
    title: str, x_label: str, y_label: str, series: Sequence[Series], *, counted: bool = False
) -> Plot | None:
    """None with nothing to show. If x is `counted`, its ticks are whole numbers."""
    if not (points := [point for each in series for point in each.points]):
        return None
    x = Axis(x_label, ticks([p.x for p in points], 1 if counted else 0), LEFT, RIGHT)
    y = Axis(y_label, ticks([p.y for p in points]), BOTTOM, TOP)
    return Plot(title, x, y, [each for each in series if each.points])


def ticks(values: Sequence[float], least_step: float = 0) -> list[float]:
    """At least two round numbers, which take in every value."""
    low, high = min(values), max(values)
    rough = max((high - low or abs(high) / 10 or 1) / _MOST_STEPS, least_step)
    power = 10.0 ** floor(log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    first = floor(low / step)
    return [round(n * step, 9) for n in range(first, max(ceil(high / step), first + 1) + 1)]
