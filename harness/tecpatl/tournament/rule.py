"""When a candidate beats the champion."""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from statistics import stdev
from typing import NamedTuple, Self

from msgspec import Struct

FASTEST_MHZ = 320
"""One 32-bit adder between two registers reaches this, and no core will."""
STALL_TOLERANCE = 1.01
UNSEEN_TOLERANCE = 1.10
BOUNDED = {"block_ram": "block RAMs", "dsp": "DSPs"}
"""Their counts have no noise, and 0 is a goal like any other."""


class Score(NamedTuple):
    fitness: float
    lut4: float
    block_ram: float = 0
    dsp: float = 0


class Targets(Struct, frozen=True):
    fitness: float | None = None
    lut4: float | None = None
    block_ram: float | None = None
    dsp: float | None = None

    @property
    def bounds(self) -> dict[str, float]:
        return {name: most for name in BOUNDED if (most := getattr(self, name)) is not None}


def goals_of(targets: Mapping[str, float | None]) -> dict[str, float]:
    """Those of core.yaml that are in force: 0 is no goal, but as a bound."""
    given = {name: goal for name, goal in targets.items() if goal is not None}
    return {name: goal for name, goal in given.items() if goal or name in BOUNDED}


class Margin(Struct, frozen=True):
    """What a gain must exceed, in percent."""

    fitness_pct: float
    lut4_pct: float

    @classmethod
    def of(cls, fmax: Sequence[float], lut4: Sequence[int]) -> Self:
        """Two standard deviations of the ratio of two builds of the same logic.

        The champion's figure is as much a matter of chance as the candidate's.
        """
        spreads = (math.sqrt(2) * stdev(map(math.log, values)) for values in (fmax, lut4))
        return cls(*(round(100 * math.expm1(2 * spread), 2) for spread in spreads))


class Rule(NamedTuple):
    champion: Score
    targets: Targets
    margin: Margin

    def accepts(self, candidate: Score) -> bool:
        """A gain counts only for what exceeds the margin. Towards a target, a loss counts whole."""
        old, speed, size = self.champion, *(1 + pct / 100 for pct in self._margins)
        if self.overruns(candidate):
            return False
        credited = candidate._replace(
            fitness=min(candidate.fitness, max(old.fitness, candidate.fitness / speed)),
            lut4=max(candidate.lut4, min(old.lut4, candidate.lut4 * size)),
        )
        if self.shortfall(old) or self.shortfall(credited):
            return self.shortfall(credited) < self.shortfall(old)
        faster, smaller = credited.fitness > old.fitness, credited.lut4 < old.lut4
        if not (self.targets.fitness and self.targets.lut4):
            return smaller if self.targets.lut4 else faster
        no_worse = candidate.fitness * speed >= old.fitness and candidate.lut4 <= old.lut4 * size
        return no_worse and (faster or smaller)

    def overruns(self, candidate: Score) -> list[str]:
        """What it uses more of than both its bound and the champion. No gain pays for that."""
        return [
            name
            for name, most in self.targets.bounds.items()
            if getattr(candidate, name) > max(most, getattr(self.champion, name))
        ]

    def fmax_needed(self, at_one_mhz: Score) -> float | None:
        """Before routing: the least Fmax at which it would win, or None if none would do."""

        def wins(tenths: int) -> bool:
            return self.accepts(at_one_mhz._replace(fitness=at_one_mhz.fitness * tenths / 10))

        tenths = range(1, 10 * FASTEST_MHZ + 1)
        place = bisect_left(tenths, True, key=wins)
        return tenths[place] / 10 if place < len(tenths) else None

    @property
    def freezes_area(self) -> bool:
        """Both goals are met, so no gain in speed can pay for more LUT4."""
        has_both = self.targets.fitness and self.targets.lut4
        return bool(has_both) and not self.shortfall(self.champion)

    def shortfall(self, score: Score) -> float:
        """In logarithms, so that half the speed is worth as much as twice the size."""
        fitness, lut4 = self.targets.fitness, self.targets.lut4
        ratios = (fitness / score.fitness if fitness else 1, score.lut4 / lut4 if lut4 else 1)
        counts = ((1 + getattr(score, k)) / (1 + most) for k, most in self.targets.bounds.items())
        return sum(math.log(max(1, ratio)) for ratio in (*ratios, *counts))

    def rank(self, score: Score) -> tuple[float, float, float]:
        """The least is the best."""
        if self.targets.lut4 and not self.targets.fitness:
            return self.shortfall(score), score.lut4, -score.fitness
        return self.shortfall(score), -score.fitness, score.lut4

    @property
    def _margins(self) -> tuple[float, float]:
        return self.margin.fitness_pct, self.margin.lut4_pct


class Gains(NamedTuple):
    """The candidate's speed over the champion's, each at its own Fmax."""

    scored: float
    other_stalls: float
    unseen: float

    @property
    def objection(self) -> str | None:
        claim = f"Its speed changes by {self.scored - 1:+.1%} on CoreMark as scored"
        if self.other_stalls * STALL_TOLERANCE < self.scored:
            return f"{claim}, and by {self.other_stalls - 1:+.1%} under other stalls."
        if self.unseen * UNSEEN_TOLERANCE < min(1, self.scored):
            return f"{claim}, and by {self.unseen - 1:+.1%} on an unseen program that divides."
        return None
