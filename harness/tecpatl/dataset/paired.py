"""The difference between two models, with tasks as the units. docs/dataset.md gives the method."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import groupby
from operator import attrgetter
from statistics import fmean

import numpy as np

from tecpatl.dataset.estimates import Estimate, pass_at
from tecpatl.dataset.fairness import chances
from tecpatl.dataset.stats import Results, grouped
from tecpatl.dataset.summary import LeftOut, RunSummary
from tecpatl.errors import InputError

FEWEST_UNITS = 6
"""With fewer, the sign-flip test can reject nothing, and gives no interval."""
_TAIL = 0.025
_EXACT_TASKS = 16
_TIE = 2e-6
"""Rates come rounded to six places."""

Problem = tuple[str, str]
"""A task and a spec level."""
Cells = Mapping[Problem, Sequence[RunSummary]]


@dataclass(frozen=True)
class Difference:
    a: float
    b: float
    difference: Estimate
    """A's rate less B's."""
    p_value: float
    a_better: int
    """On how many tasks."""
    b_better: int
    tied: int
    by_task: Mapping[str, tuple[float, float]]


@dataclass(frozen=True)
class Paired:
    a: str
    b: str
    mode: str
    tasks: Sequence[str]
    only_a: Sequence[str]
    only_b: Sequence[str]
    runs: tuple[int, int]
    cut_short: tuple[int, int]
    pass_at_k: Mapping[int, Difference]
    pass_after_repair: Difference | None
    """None where no task allowed both models a second attempt."""


def compare(results: Results, a: str, b: str, ks: Sequence[int] = ()) -> Paired:
    results = _in_shared_mode(results, a, b)
    ran = [_cells(results, model) for model in (a, b)]
    shared = sorted(ran[0].keys() & ran[1].keys())
    both = [{problem: cells[problem] for problem in shared} for cells in ran]
    tasks = sorted({task for task, _ in shared})
    only_a, only_b = (sorted({task for task, _ in cells}.difference(tasks)) for cells in ran)
    runs_a, runs_b = ([run for cell in cells.values() for run in cell] for cells in both)
    allowed = {p: min(run.max_attempts for cells in both for run in cells[p]) for p in shared}

    def measured(rates: Callable[[Cells], Mapping[Problem, float]]) -> Difference:
        return _difference(*(_by_task(rates(cells)) for cells in both))

    return Paired(
        a,
        b,
        results.mode,
        tasks,
        only_a,
        only_b,
        (len(runs_a), len(runs_b)),
        (sum(bool(r.cut_short) for r in runs_a), sum(bool(r.cut_short) for r in runs_b)),
        {k: measured(partial(_at_first_attempt, k)) for k in sorted({1, *ks})},
        measured(partial(_after_repair, allowed)) if max(allowed.values()) > 1 else None,
    )


def sign_flip_test(differences: Sequence[float]) -> tuple[Estimate, float]:
    """Their mean with its 95% interval, and the two-sided p-value of no difference.

    To flip the signs of a subset lowers the sum just if that subset's mean is above zero. So the
    subsets' means give the p-value, and their quantiles are the shifts that the test accepts.
    """
    subsets = np.arange(1 << _EXACT_TASKS)
    sums, sizes = np.zeros(len(subsets)), np.zeros(len(subsets))
    random = np.random.default_rng(0)
    for place, difference in enumerate(sorted(differences, key=abs, reverse=True)):
        if place < _EXACT_TASKS:
            taken = subsets >> place & 1
        else:
            taken = random.integers(2, size=len(subsets))
            taken[0] = 0  # the signs as they were seen always count
        sums += taken * difference
        sizes += taken
    no_more, no_less = np.mean(sums <= _TIE * sizes), np.mean(sums >= -_TIE * sizes)
    # The empty subset is as extreme as what was seen, whatever the shift.
    means = np.sort(sums[sizes > 0] / sizes[sizes > 0])
    cut = int(_TAIL * len(subsets)) - (len(subsets) - len(means))
    low, high = (means[cut], means[-1 - cut]) if cut >= 0 else (-1.0, 1.0)
    if cut >= 0 and max(map(abs, differences)) <= _TIE:
        # Ties alone show no spread, but so large a share of tasks could differ and not be drawn.
        high = 1 - _TAIL ** (1 / len(differences))
        low = -high
    figures = (round(float(x), 6) + 0.0 for x in (fmean(differences), low, high))
    return Estimate(*figures), min(1.0, 2 * float(min(no_more, no_less)))


def shared_modes(results: Results, a: str, b: str) -> list[str]:
    views = results.by_mode.items()
    return [mode for mode, view in views if _cells(view, a).keys() & _cells(view, b).keys()]


def _in_shared_mode(results: Results, a: str, b: str) -> Results:
    if a == b:
        raise InputError(f"Both models are {a!r}. Name two that differ.")
    views, shared = results.by_mode, shared_modes(results, a, b)
    if len(shared) > 1:
        raise InputError(f"Both have runs in the modes {', '.join(shared)}. Pick one with --mode.")
    if shared:
        return views[shared[0]]
    said = ["No task has runs of both models in one mode, at one spec level."]
    for model in (a, b):
        modes = [mode for mode, view in views.items() if _cells(view, model)]
        runs = f"runs in the mode {' and '.join(modes)}" if modes else "no runs that count"
        said.append(f"{model!r} has {runs}.")
    if results.left_out[LeftOut.SCRIPTED]:
        said.append("--include-scripted counts scripted runs.")
    if results.older_versions:
        said.append("Runs on a task's older version are left out.")
    raise InputError(" ".join(said))


def _cells(results: Results, model: str) -> Cells:
    own = (run for run in results.scored if run.model == model)
    return grouped(own, attrgetter("task", "spec_level"))


def _at_first_attempt(k: int, cells: Cells) -> dict[Problem, float]:
    rates = {}
    for problem, runs in cells.items():
        if not (rate := pass_at(k, [(len(runs), sum(run.verified_within(1) for run in runs))])):
            raise InputError(
                f"pass@{k} needs {k} runs of each task, and {runs[0].model!r} has {len(runs)} "
                f"of {problem[0]!r}."
            )
        rates[problem] = rate.value
    return rates


def _after_repair(allowed: Mapping[Problem, int], cells: Cells) -> dict[Problem, float]:
    """A run that was cut short is worth what it is in `stats`."""
    estimated = cache(partial(chances, [run for runs in cells.values() for run in runs]))

    def worth(run: RunSummary, attempts: int) -> float:
        return estimated(attempts).get(run.run_id, run.verified_within(attempts))

    return {p: fmean(worth(run, allowed[p]) for run in runs) for p, runs in cells.items()}


def _by_task(rates: Mapping[Problem, float]) -> dict[str, float]:
    """The spec levels of a task rise and fall together, so they make one unit."""
    levels = groupby(rates.items(), lambda item: item[0][0])
    return {task: round(fmean(rate for _, rate in group), 6) for task, group in levels}


def _difference(a: Mapping[str, float], b: Mapping[str, float]) -> Difference:
    differences = [a[task] - b[task] for task in a]
    a_better, b_better = (sum(sign * d > _TIE for d in differences) for sign in (1, -1))
    return Difference(
        round(fmean(a.values()), 6),
        round(fmean(b.values()), 6),
        *sign_flip_test(differences),
        a_better,
        b_better,
        len(a) - a_better - b_better,
        {task: (a[task], b[task]) for task in a},
    )
