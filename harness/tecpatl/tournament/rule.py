"""When a candidate beats the champion."""

import math
from collections.abc import Sequence
from statistics import stdev
from typing import NamedTuple, Self

from msgspec import Struct

FASTEST_MHZ = 320
"""One 32-bit adder between two registers reaches this, and no core will."""
STALL_TOLERANCE = 1.01
UNSEEN_TOLERANCE = 1.10


class Score(NamedTuple):
    fitness: float
    lut4: float


class Targets(Struct, frozen=True):
    fitness: float | None = None
    lut4: float | None = None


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
        credited = Score(
            min(candidate.fitness, max(old.fitness, candidate.fitness / speed)),
            max(candidate.lut4, min(old.lut4, candidate.lut4 * size)),
        )
        if self.shortfall(old) or self.shortfall(credited):
            return self.shortfall(credited) < self.shortfall(old)
        faster, smaller = credited.fitness > old.fitness, credited.lut4 < old.lut4
        if not (self.targets.fitness and self.targets.lut4):
            return smaller if self.targets.lut4 else faster
        no_worse = candidate.fitness * speed >= old.fitness and candidate.lut4 <= old.lut4 * size
        return no_worse and (faster or smaller)

    def could_accept(self, coremark_per_mhz: float, lut4: int) -> bool:
        """Before routing: whether any Fmax would do."""
        return self.accepts(Score(coremark_per_mhz * FASTEST_MHZ, lut4))

    def shortfall(self, score: Score) -> float:
        """In logarithms, so that half the speed is worth as much as twice the size."""
        fitness, lut4 = self.targets.fitness, self.targets.lut4
        ratios = (fitness / score.fitness if fitness else 1, score.lut4 / lut4 if lut4 else 1)
        return sum(math.log(max(1, ratio)) for ratio in ratios)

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
