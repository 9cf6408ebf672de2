"""Rank models on the challenges of an edition. docs/challenges.md states the rules."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from statistics import fmean, geometric_mean

from tecpatl.dataset.fairness import repeats
from tecpatl.dataset.paired import FEWEST_UNITS, sign_flip_test
from tecpatl.dataset.records import Mode
from tecpatl.dataset.stats import grouped
from tecpatl.dataset.summary import SCRATCH, RunSummary
from tecpatl.errors import InputError
from tecpatl.tasks.record import Edition
from tecpatl.tasks.task import FULL

FLOOR = 0.1
"""For a wrong design, and the least for a right one. One zero would make the whole mean zero."""
MEASURES = ("first_try", "best")


@dataclass(frozen=True)
class Mean:
    """A geometric mean over challenges, with its 95% interval if there are enough of them."""

    value: float
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Played:
    """One model on one challenge. The scores are geometric means over its runs."""

    runs: int
    right_at_first_try: int
    right: int
    first_try: float
    best: float


@dataclass(frozen=True)
class Entrant:
    model: str
    first_try: Mean
    best: Mean
    by_challenge: Mapping[str, Played]
    """Only those that it played."""

    def total(self, field: str) -> int:
        return sum(getattr(played, field) for played in self.by_challenge.values())


@dataclass(frozen=True)
class Ranking:
    """Of one mode."""

    entrants: Sequence[Entrant]
    """Best at the first try first."""
    attempts_allowed: tuple[int, int]
    """The fewest and the most."""
    model_called: bool

    def rank(self, entrant: Entrant, measure: str) -> int:
        own = getattr(entrant, measure).value
        return 1 + sum(getattr(other, measure).value > own for other in self.entrants)


@dataclass(frozen=True)
class Rankings:
    edition: int | None
    challenges: Sequence[str]
    modes: Mapping[str, Ranking]
    left_out: Mapping[str, int]
    """Runs on challenges, by reason."""


@dataclass(frozen=True)
class Ratio:
    a: float
    b: float
    ratio: Mean
    """A's score over B's."""
    p_value: float


@dataclass(frozen=True)
class PairedScores:
    edition: int | None
    mode: str
    challenges: Sequence[str]
    first_try: Ratio
    best: Ratio


def rank(runs: Iterable[RunSummary], edition: Edition | None) -> Rankings:
    """`runs` are all on challenges."""
    left_out: Counter[str] = Counter()
    sound = []
    for run in runs:
        if reason := _why_left_out(run, edition):
            left_out[reason] += 1
        else:
            sound.append(run)
    if edition is None:
        return Rankings(None, [], {}, dict(left_out))
    repeated = {run.run_id: reason for run, reason in repeats(sound)}
    left_out.update(map(str, repeated.values()))
    by_mode = grouped((run for run in sound if run.run_id not in repeated), attrgetter("mode"))
    order = dict.fromkeys([*(mode.value for mode in Mode if mode in by_mode), *by_mode])
    modes = {mode: _ranking(by_mode[mode], edition) for mode in order}
    return Rankings(edition.number, sorted(edition.records), modes, dict(sorted(left_out.items())))


def compare_scores(rankings: Rankings, a: str, b: str) -> PairedScores | None:
    """On the challenges that both have played. None where there is none."""
    found = []
    for mode, ranking in rankings.modes.items():
        played = {entrant.model: entrant.by_challenge for entrant in ranking.entrants}
        if a != b and (shared := sorted(played.get(a, {}).keys() & played.get(b, {}).keys())):
            both = [[played[model][name] for name in shared] for model in (a, b)]
            ratios = (_ratio(*([getattr(p, m) for p in own] for own in both)) for m in MEASURES)
            found.append(PairedScores(rankings.edition, mode, shared, *ratios))
    if len(found) > 1:
        modes = ", ".join(paired.mode for paired in found)
        raise InputError(f"Both have runs in the modes {modes}. Pick one with --mode.")
    return next(iter(found), None)


def _why_left_out(run: RunSummary, edition: Edition | None) -> str | None:
    if not run.costs:
        return str(run.cut_short or "undecided")
    if run.origin != SCRATCH or run.spec_level != FULL:
        return "other_start"
    if edition is None:
        return "no_edition"
    record = edition.records.get(run.task)
    if record is None or record.task_hash != run.task_hash:
        return "not_in_edition"
    if any(costs is not None and record.recipe not in costs for costs in run.costs):
        return "other_recipe"
    return None


def _ranking(runs: Sequence[RunSummary], edition: Edition) -> Ranking:
    entrants = []
    for model, own in grouped(runs, attrgetter("model")).items():
        played = {name: _played(r, edition) for name, r in grouped(own, attrgetter("task")).items()}
        unplayed = [FLOOR] * (len(edition.records) - len(played))
        first_try = _mean([p.first_try for p in played.values()] + unplayed)
        best = _mean([p.best for p in played.values()] + unplayed)
        entrants.append(Entrant(model, first_try, best, played))
    entrants.sort(key=lambda e: (e.first_try.value, e.best.value), reverse=True)
    allowed = [run.max_attempts for run in runs]
    return Ranking(entrants, (min(allowed), max(allowed)), all(run.model_called for run in runs))


def _played(runs: Sequence[RunSummary], edition: Edition) -> Played:
    record = edition.records[runs[0].task]
    scores = [
        [record.cost / costs[record.recipe] if costs else 0 for costs in run.costs] for run in runs
    ]
    first_tries, bests = [own[0] for own in scores], [max(own) for own in scores]
    return Played(
        len(runs),
        *(sum(score > 0 for score in each) for each in (first_tries, bests)),
        *(round(geometric_mean(max(FLOOR, s) for s in each), 6) for each in (first_tries, bests)),
    )


def _mean(values: Sequence[float]) -> Mean:
    logs = [*map(math.log, values)]
    if len(logs) < FEWEST_UNITS or len(set(logs)) == 1:
        return Mean(round(math.exp(fmean(logs)), 6))
    mean, _ = sign_flip_test(logs)
    return Mean(*(round(math.exp(x), 6) for x in (fmean(logs), mean.low, mean.high)))


def _ratio(a: Sequence[float], b: Sequence[float]) -> Ratio:
    ratios = [ours / theirs for ours, theirs in zip(a, b, strict=True)]
    _, p_value = sign_flip_test([*map(math.log, ratios)])
    return Ratio(round(geometric_mean(a), 6), round(geometric_mean(b), 6), _mean(ratios), p_value)
