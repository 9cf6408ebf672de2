"""The figures behind the site's charts. The templates draw them."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

from tecpatl.dataset.stats import Comparison, Results, Score, grouped, score, verified_within
from tecpatl.reports.entries import Entry
from tecpatl.reports.plots import Plot, Point, Series, plot
from tecpatl.reports.tables import STAGES, stage_counts
from tecpatl.tasks.record import Record

MOST_CURVES = 6
MOST_ATTEMPTS = 10


@dataclass(frozen=True)
class Grid:
    models: list[str]
    rows: dict[str, list[Score | None]]
    """By task, easiest first."""


def grid(results: Results, ranking: Comparison) -> Grid:
    models = [*(s.name for s in ranking.scores), *ranking.unranked]
    cells = grouped(results.scored, attrgetter("task", "model"))
    scores = {key: score(key[1], runs) for key, runs in cells.items()}
    _, tasks = results.scores("task", 1)
    tasks.sort(key=lambda task: -share(task))
    return Grid(models, {t.name: [scores.get((t.name, m)) for m in models] for t in tasks})


def share(cell: Score) -> float:
    """Of its runs, those verified. One that was cut short is not taken for a failure."""
    if cell.cut_short and cell.pass_after_repair:
        return cell.pass_after_repair.value
    return cell.verified / cell.runs


def repair_curves(ranking: Comparison) -> dict[str, list[float]]:
    """For each of the best models: the share of runs verified within 1, 2, ... attempts."""
    curves = {}
    for best in ranking.scores[:MOST_CURVES]:
        runs = ranking.runs[best.name]
        attempts = range(1, min(MOST_ATTEMPTS, max(run.max_attempts for run in runs)) + 1)
        curves[best.name] = [rate.value for n in attempts if (rate := verified_within(runs, n))]
    return curves if any(len(curve) > 1 for curve in curves.values()) else {}


def stage_bars(results: Results) -> dict[str, dict[str, int]]:
    """For each model: its attempts by the stage that they ended at, in the order of the gates."""
    by_model = grouped(results.scored, attrgetter("model"))
    counts = {model: stage_counts(runs) for model, runs in by_model.items()}
    return {m: {s: n[s] for s in STAGES.values() if n[s]} for m, n in counts.items()}


def area_against_time(entries: Sequence[Entry], record: Record) -> Plot | None:
    def designs(runs: Sequence[Entry]) -> list[Point]:
        return [
            Point(p.time_ns, p.area_um2, f"Run {run.run_id}, attempt {p.attempt}: {p.cost:,.0f}")
            for run in runs
            for p in run.priced
        ]

    best = Point(record.period_ns * record.cycles, record.area_um2, f"{record.cost:,.0f}")
    series = [Series(m, designs(runs)) for m, runs in grouped(entries, attrgetter("model")).items()]
    labels = "Time for the workload (ns)", "Area (µm²)"
    return plot("Every right design", *labels, [*series, Series("The record", [best])])


def progress(entries: Sequence[Entry], record: Record) -> Plot | None:
    """Of the best runs: the score of each right design, against today's record."""
    runs = sorted((e for e in entries if e.priced), key=lambda e: min(p.cost for p in e.priced))
    series = [
        Series(
            f"{run.model}, {run.run_id}",
            [Point(p.attempt, record.cost / p.cost, f"{p.cost:,.0f}") for p in run.priced],
            joined=True,
        )
        for run in runs[:MOST_CURVES]
    ]
    return plot("The best runs, attempt by attempt", "Attempt", "Score", series, counted=True)
