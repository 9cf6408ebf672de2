"""Pass rates and their 95% intervals. docs/dataset.md gives the method."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean

_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


def wilson(share: float, trials: float) -> Estimate:
    """Wilson's score interval, which keeps its width at 0% and at 100%."""
    pull = _Z**2 / trials
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Estimate(
        *(round(x, 6) for x in (share, max(0.0, centre - half), min(1.0, centre + half)))
    )


def pass_at(k: int, cells: Sequence[tuple[int, int]]) -> Estimate | None:
    """The chance that one of `k` samples passes, as a mean over cells of (samples, passes).

    None where a cell has fewer than `k` samples, since no unbiased estimate exists then.
    """
    if not cells or any(samples < k for samples, _ in cells):
        return None
    share = fmean(1 - math.comb(n - passes, k) / math.comb(n, k) for n, passes in cells)
    # Each cell's estimate is a U-statistic, whose variance is at most that of n/k trials.
    return wilson(share, len(cells) ** 2 / math.fsum(k / samples for samples, _ in cells))
