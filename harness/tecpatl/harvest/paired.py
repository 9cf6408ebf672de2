"""Compare repair rates measured on the same failures. docs/feedback.md gives the method."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import NormalDist

from tecpatl.dataset.estimates import Estimate

ALPHA = 0.05


@dataclass(frozen=True)
class Pair:
    first: str
    second: str
    only_first: int
    """The failures that were repaired under the first style and not under the second."""
    only_second: int
    difference: Estimate
    """The second's repair rate, less the first's."""
    p_value: float
    """Exact, and multiplied by the number of pairs."""
    better: str | None
    """None where the sample decides nothing."""


def compare(styles: Sequence[str], trials: Sequence[Mapping[str, bool]]) -> list[Pair]:
    """Each trial says, for every style, whether one failure was repaired."""
    pairs = [*combinations(styles, 2)] if trials else []
    return [_pair(first, second, trials, len(pairs)) for first, second in pairs]


def _pair(first: str, second: str, trials: Sequence[Mapping[str, bool]], pairs: int) -> Pair:
    losses = sum(trial[first] and not trial[second] for trial in trials)
    wins = sum(trial[second] and not trial[first] for trial in trials)
    difference = _difference(wins, losses, len(trials))
    p_value = min(1.0, pairs * _mcnemar(wins, losses))
    better = (second if wins > losses else first) if p_value < ALPHA else None
    return Pair(first, second, losses, wins, difference, p_value, better)


def _mcnemar(wins: int, losses: int) -> float:
    """If the styles are equal, each failure on which they differ is a toss of a coin."""
    tosses = wins + losses
    return float(2 * sum(math.comb(tosses, k) for k in range(min(wins, losses) + 1)) / 2**tosses)


def _difference(wins: int, losses: int, trials: int) -> Estimate:
    """Bonett and Price's 95% interval, which keeps its width when the styles never differ."""
    up, down = (wins + 1) / (trials + 2), (losses + 1) / (trials + 2)
    deviation = math.sqrt((up + down - (up - down) ** 2) / (trials + 2))
    half = NormalDist().inv_cdf(1 - ALPHA / 2) * deviation
    bounds = max(-1.0, up - down - half), min(1.0, up - down + half)
    return Estimate(*(round(x, 6) for x in ((wins - losses) / trials, *bounds)))
