"""Scores over many runs. docs/dataset.md defines each figure."""

import copy
import math
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from statistics import fmean
from typing import Self, TypeVar

from tecpatl.dataset.estimates import Estimate, pass_at, wilson
from tecpatl.dataset.fairness import chances, is_open, repeats
from tecpatl.dataset.records import Charge, Mode
from tecpatl.dataset.summary import SCRATCH, LeftOut, RunSummary
from tecpatl.gates.assurance import Assurance, Level

Key = TypeVar("Key", bound=Hashable)
Item = TypeVar("Item")

LARGEST_DEFAULT_K = 5
_DIMENSIONS = ("model", "task", "spec_level")


@dataclass(frozen=True)
class Score:
    name: str
    tasks: int
    runs: int
    attempts: int
    verified: int
    truncated: int
    pass_at_1: Estimate | None
    pass_at_k: Estimate | None
    pass_after_repair: Estimate | None
    cost_usd: float | None
    cost_per_verified_usd: float | None
    cut_short: int = 0
    """Of `runs`. What they would have come to is estimated in `pass_after_repair`."""
    pass_at: Mapping[int, Estimate | None] = field(default_factory=dict)
    """For 1, and for each k that was asked for, in order."""


@dataclass(frozen=True)
class Comparison:
    """Models, or spec levels, on only the problems that all of them have run."""

    k: int
    scores: tuple[Score, ...]
    """Best first."""
    ranks: Mapping[str, int]
    runs: Mapping[str, Sequence[RunSummary]]
    tasks: tuple[str, ...]
    unranked: tuple[str, ...]
    """Those that share too little with the rest."""


@dataclass(frozen=True)
class RepairRate:
    origin: str
    label: str
    failures: int
    repaired: int
    rate: Estimate


@dataclass(frozen=True)
class Passes:
    name: str
    verified: int
    levels: Mapping[str, int]
    """How many of them have each level of assurance."""
    fewest_searched_cycles: int | None


@dataclass(frozen=True)
class Spend:
    usd: float
    calls: int
    calls_of_unknown_cost: int


class Results:
    """Sorts runs into those that score, those that are reported apart and those left out.

    Scores never mix modes. They are of `mode`, the first that has runs, and `by_mode` has each.
    What is left out, and what was spent, is of all the modes.
    """

    def __init__(
        self,
        summaries: Iterable[RunSummary],
        charges: Iterable[Charge] = (),
        ks: Iterable[int] = (),
    ) -> None:
        """Each score has pass@k for every one of `ks`, beside the `k` that it is asked for."""
        self._ks = tuple(ks)
        self._charges = list(charges)
        self._all = list(summaries)
        sound = [run for run in self._all if not run.left_out]
        by_age = sorted(sound, key=attrgetter("time", "task_hash"))
        self.versions = dict(sorted({run.task: run.task_hash for run in by_age}.items()))
        """For each task, the hash in its latest run: the only version that is scored."""
        current = [run for run in sound if run.task_hash == self.versions[run.task]]
        self._repeats = {run.run_id: reason for run, reason in repeats(current)}
        counted = (run for run in current if run.run_id not in self._repeats)
        self._counted = grouped(counted, attrgetter("mode"))
        known = [mode.value for mode in Mode if mode in self._counted]
        self.modes = [*dict.fromkeys([*known, *self._counted])] or [Mode.CHAT.value]
        self._take(self.modes[0])
        older = Counter(
            (r.task, r.task_hash) for r in sound if r.task_hash != self.versions[r.task]
        )
        self.older_versions = dict(sorted(older.items()))
        self.cores = [run for run in self._all if run.left_out == LeftOut.CORE]
        """The tournament's runs, which are reported apart."""
        self.challenges = [run for run in self._all if run.left_out == LeftOut.CHALLENGE]
        """They have a ranking of their own."""
        reasons = Counter(map(self.why_left_out, self._all))
        self.left_out = {reason: reasons[reason] for reason in LeftOut}

    def _take(self, mode: str) -> None:
        self.mode = mode
        self.counted = self._counted.get(mode, [])
        self.scored = [run for run in self.counted if run.origin == SCRATCH]
        self.cut_short = dict(
            sorted(Counter(r.cut_short for r in self.counted if r.cut_short).items())
        )
        """How many of the counted runs were, for each reason."""

    @property
    def by_mode(self) -> dict[str, Self]:
        views = {mode: copy.copy(self) for mode in self.modes}
        for mode, view in views.items():
            view._take(mode)
        return views

    def why_left_out(self, run: RunSummary) -> LeftOut | None:
        if not run.left_out and run.task_hash != self.versions.get(run.task):
            return LeftOut.OLDER_TASK
        return run.left_out or self._repeats.get(run.run_id)

    def scores(self, by: str, k: int | None = None) -> tuple[int, list[Score]]:
        """Each task, model or spec level, on all that it has run; and the `k` that was used."""
        return _scores(grouped(self.scored, attrgetter(by)), k, self._ks)

    def compare(self, by: str, k: int | None = None) -> Comparison:
        problem = attrgetter(*(dimension for dimension in _DIMENSIONS if dimension != by))
        groups = grouped(self.scored, attrgetter(by))
        names, shared = _comparable({name: set(map(problem, r)) for name, r in groups.items()})
        runs = {name: [r for r in groups[name] if problem(r) in shared] for name in sorted(names)}
        k, scores = _scores(runs, k, self._ks)
        scores.sort(key=_merit, reverse=True)
        return Comparison(
            k,
            tuple(scores),
            {s.name: 1 + sum(_merit(other) > _merit(s) for other in scores) for s in scores},
            runs,
            tuple(sorted({run.task for group in runs.values() for run in group})),
            tuple(name for name in groups if name not in names),
        )

    def other_origins(self) -> list[tuple[str, Score]]:
        """Runs that began from a rejected design, by origin and model."""
        apart = [run for run in self.counted if run.origin != SCRATCH]
        groups = grouped(apart, attrgetter("origin", "model"))
        return [(origin, score(model, runs)) for (origin, model), runs in groups.items()]

    def passes(self, by: str) -> list[Passes]:
        """How strong the passes of each task, model or spec level are, whatever their origin."""
        groups = grouped((run for run in self.counted if run.assurance), attrgetter(by))
        return [
            _passes(name, [run.assurance for run in runs if run.assurance])
            for name, runs in groups.items()
        ]

    def repair_rates(self) -> list[RepairRate]:
        answers: defaultdict[tuple[str, str], Counter[bool]] = defaultdict(Counter)
        for run in self.counted:
            for label, repaired in run.repairs:
                answers[run.origin, label][repaired] += 1
        rates = [
            RepairRate(*key, n.total(), n[True], wilson(n[True] / n.total(), n.total()))
            for key, n in answers.items()
        ]
        return sorted(rates, key=lambda r: (r.origin != SCRATCH, r.origin, -r.failures, r.label))

    def spend(self, day: str | None = None) -> Spend:
        """All that was billed, for runs that were left out too. `day` is a date in UTC."""
        costs = [cost for run in self._all for on, cost in run.bills if day in (None, on)]
        return _spend(costs + [charge.usd for charge in self._charges_on(day)])

    def worst_case_spend(self, day: str | None = None) -> Spend:
        """The part of `spend` for calls that gave no reply, or no count."""
        costs = [usd for run in self._all for on, usd in run.uncounted_bills if day in (None, on)]
        return _spend(costs + [c.usd for c in self._charges_on(day) if c.cost_usd is None])

    def _charges_on(self, day: str | None) -> list[Charge]:
        return [charge for charge in self._charges if day in (None, charge.time[:10])]


def _spend(costs: Sequence[float | None]) -> Spend:
    return Spend(round(math.fsum(filter(None, costs)), 6), len(costs), costs.count(None))


def grouped(runs: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """In the order of the keys."""
    groups = defaultdict(list)
    for run in runs:
        groups[key(run)].append(run)
    return dict(sorted(groups.items()))


def verified_within(
    runs: Sequence[RunSummary], attempts: int | None, k: int = 1
) -> Estimate | None:
    """Every model, task and spec level weighs the same, however many samples it has."""
    cells = grouped(runs, attrgetter(*_DIMENSIONS)).values()
    limit = sys.maxsize if attempts is None else attempts
    known = [(len(cell), sum(run.verified_within(limit) for run in cell)) for cell in cells]
    at_worst = pass_at(k, known)
    if at_worst is None or not any(is_open(run, limit) for run in runs):
        return at_worst
    # The interval holds whatever the open runs would have come to.
    chance = chances(runs, limit)
    open_runs = [[chance[r.run_id] for r in cell if is_open(r, limit)] for cell in cells]
    both = [*zip(known, open_runs, strict=True)]
    at_best = pass_at(k, [(n, passes + len(unknown)) for (n, passes), unknown in both])
    assert at_best and k == 1, "pass@k is of first attempts, and none of those is open"
    likely = fmean((passes + math.fsum(unknown)) / n for (n, passes), unknown in both)
    return Estimate(round(likely, 6), at_worst.low, at_best.high)


def score(name: str, runs: Sequence[RunSummary], k: int = 1, ks: Iterable[int] = ()) -> Score:
    rates = {each: verified_within(runs, 1, each) for each in sorted({1, k, *ks})}
    verified = sum(run.verified for run in runs)
    costs = [run.cost_usd for run in runs]
    cost = None if None in costs else math.fsum(filter(None, costs))
    return Score(
        name,
        tasks=len({run.task for run in runs}),
        runs=len(runs),
        attempts=sum(len(run.verdicts) for run in runs),
        verified=verified,
        truncated=sum(run.truncated for run in runs),
        pass_at_1=rates[1],
        pass_at_k=rates[k],
        pass_after_repair=verified_within(runs, None),
        cost_usd=cost and round(cost, 8),
        cost_per_verified_usd=round(cost / verified, 8) if cost is not None and verified else None,
        cut_short=sum(run.cut_short is not None for run in runs),
        pass_at=rates,
    )


def _scores(
    groups: Mapping[str, Sequence[RunSummary]], k: int | None, ks: Sequence[int]
) -> tuple[int, list[Score]]:
    if k is None:
        cell = attrgetter(*_DIMENSIONS)
        fewest = [min(Counter(map(cell, runs)).values()) for runs in groups.values()]
        k = min(LARGEST_DEFAULT_K, max(fewest, default=1))
    return k, [score(name, runs, k, ks) for name, runs in groups.items()]


def _passes(name: str, assurances: Sequence[Assurance]) -> Passes:
    levels = dict.fromkeys(map(str, Level), 0) | Counter(a.level for a in assurances)
    searches = [a.searched_cycles for a in assurances if a.level == Level.SEARCHED]
    return Passes(name, len(assurances), levels, min(filter(None, searches), default=None))


def _merit(score: Score) -> list[float]:
    return [rate.value for rate in (score.pass_at_1, score.pass_after_repair) if rate]


def _comparable(problems: Mapping[str, set[Key]]) -> tuple[list[str], set[Key]]:
    """Who is compared, and on what.

    One trial run of a new model must not shrink everyone's comparison to one task. So rivals join
    widest first, and the group is the one with the most (rivals - 1) x (shared problems).
    """
    widest_first = sorted(problems, key=lambda name: -len(problems[name]))
    groups: list[tuple[list[str], set[Key]]] = []
    for place, first in enumerate(widest_first):
        names: list[str] = []
        shared = problems[first]
        for name in widest_first[place:]:
            if both := shared & problems[name]:
                names, shared = [*names, name], both
                groups.append((names, shared))
    return max(groups, key=lambda g: ((len(g[0]) - 1) * len(g[1]), len(g[0])), default=([], set()))
