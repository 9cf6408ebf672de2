"""Keep outages and repeated runs from moving a score, up or down.

Only a run that has failed so far can be cut short. To drop it, or to let a second run replace it,
flatters the model; to call it a failure blames the model for an outage.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache
from operator import attrgetter
from statistics import fmean

from tecpatl.dataset.summary import LeftOut, RunSummary

_cell = attrgetter("model", "task", "spec_level")
_sample = attrgetter("model", "task", "task_hash", "spec_level", "origin", "sample", "mode")


def repeats(runs: Iterable[RunSummary]) -> Iterator[tuple[RunSummary, LeftOut]]:
    """The runs that do not count because another of the same sample does, and the reason.

    The earliest counts. One that was cut short gives way only to one that got further, and so
    failed the same attempts.
    """
    counting: dict[Hashable, RunSummary] = {}
    for run in sorted((run for run in runs if run.sample), key=attrgetter("time", "run_id")):
        earlier = counting.setdefault(_sample(run), run)
        if earlier.cut_short and len(run.verdicts) > len(earlier.verdicts):
            counting[_sample(run)] = run
            yield earlier, earlier.cut_short
        elif earlier is not run:
            yield run, LeftOut.DUPLICATE


def is_open(run: RunSummary, attempts: int) -> bool:
    """Whether it might yet have passed within so many attempts."""
    return run.cut_short is not None and len(run.verdicts) < min(attempts, run.max_attempts)


def chances(runs: Sequence[RunSummary], attempts: int) -> dict[str, float]:
    """By id, for each open run: the share that passed in time, of the runs that got further.

    This is Kaplan and Meier's estimate. Those runs come from its own cell, or failing that from
    its model's other cells. With none at all, there is no repair to give credit for.
    """
    peers: defaultdict[Hashable, list[RunSummary]] = defaultdict(list)
    for run in runs:
        peers[_cell(run)].append(run)
        peers[run.model].append(run)

    @cache
    def share(group: Hashable, failed: int, limit: int) -> float | None:
        further = [chance(run, limit) for run in peers[group] if len(run.verdicts) > failed]
        return fmean(further) if further else None

    def chance(run: RunSummary, limit: int) -> float:
        if not is_open(run, limit):
            return run.verified_within(limit)
        after = len(run.verdicts), min(limit, run.max_attempts)
        in_cell = share(_cell(run), *after)
        return (share(run.model, *after) or 0.0) if in_cell is None else in_cell

    return {run.run_id: chance(run, attempts) for run in runs if is_open(run, attempts)}
