"""The tournament's tables."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter

from tecpatl.dataset.stats import grouped
from tecpatl.dataset.summary import RunSummary
from tecpatl.reports.plots import Plot, Point, Series, plot
from tecpatl.reports.table import Cell, Name, Table, count, dollars
from tecpatl.tournament.log import Entry, SlotOutcome

_SIMULATED = "Fitness is CoreMark iterations per second, simulated, at the calculated Fmax."


@dataclass(frozen=True)
class Work:
    """What one model did for one core, by the traces."""

    core: str
    model: str
    runs: int
    attempts: int
    verified: int
    failures: Mapping[str, int]
    repaired: int
    cost_usd: float | None
    mode: str
    unproven: int
    """Those of `verified` that would not have won, and so never went to the formal gate."""


def core_work(runs: Sequence[RunSummary]) -> list[Work]:
    def work(task: str, model: str, mode: str, runs: Sequence[RunSummary]) -> Work:
        verdicts = Counter(verdict for run in runs for verdict, _ in run.verdicts)
        costs = [run.cost_usd for run in runs]
        return Work(
            task.removeprefix("cores/"),
            model,
            len(runs),
            verdicts.total(),
            sum(run.verified for run in runs),
            {verdict: n for verdict, n in sorted(verdicts.items()) if verdict != "PASS"},
            sum(passed for run in runs for _, passed in run.repairs),
            None if None in costs else sum(filter(None, costs), 0.0),
            mode,
            sum(run.assurance is not None for run in runs),
        )

    groups = grouped(runs, attrgetter("task", "model", "mode"))
    return [work(*key, group) for key, group in groups.items()]


def work_table(runs: Sequence[RunSummary]) -> Table:
    rows: list[list[Cell]] = [
        [
            Name(w.core),
            Name(w.model),
            w.mode,
            w.runs,
            w.attempts,
            w.verified,
            w.unproven,
            w.repaired,
            dollars(w.cost_usd),
        ]
        for w in core_work(runs)
    ]
    columns = [
        "Core",
        "Model",
        "Mode",
        "Runs",
        "Attempts",
        "Verified",
        "Unproven",
        "Repairs",
        "Cost",
    ]
    note = (
        "A verified core passed its gates, and may be no better. Of those, an unproven one would "
        "not have won, so it was only simulated. `tecpatl core report` has the winners."
    )
    return Table("Changes to cores", columns, rows, [note])


def standings(logs: Mapping[str, Sequence[Entry]]) -> Table:
    def row(name: str, log: Sequence[Entry]) -> list[Cell]:
        winners = [entry for entry in log if entry.is_champion]
        proposals = [entry for entry in log if entry.slot]
        models = ", ".join(sorted({e.model or "" for e in proposals if e.is_champion}))
        merged = sum(entry.is_champion for entry in proposals)
        figures = _figures(winners[-1], winners[0])
        return [
            Name(name, core=True),
            Name(models) if models else None,
            len(proposals),
            merged,
            *figures,
        ]

    columns = ["Core", "Gains by", "Proposals", "Merged", *_FIGURES]
    return Table("Cores", columns, [row(*each) for each in logs.items()], [_SIMULATED])


def winners(name: str, log: Sequence[Entry]) -> Table:
    champions = [entry for entry in log if entry.is_champion]
    rows = [[Name(e.name), Name(title(e)), *_figures(e, champions[0])] for e in champions]
    outcomes = Counter(entry.outcome.replace("_", " ") for entry in log if entry.slot)
    tally = ", ".join(f"{n} {outcome}" for outcome, n in outcomes.most_common())
    margin = log[-1].margin
    notes = [
        f"{count(outcomes.total(), 'proposal')}{': ' * bool(tally)}{tally}.",
        f"A gain must exceed {margin.fitness_pct}% of fitness, or {margin.lut4_pct}% of LUT4.",
        _SIMULATED,
    ]
    return Table(f"The champions of {name}", ["Slot", "Change", *_FIGURES], rows, notes)


def title(entry: Entry) -> str:
    words = entry.hypothesis.title if entry.hypothesis else "No hypothesis"
    return words + " (scripted)" * entry.scripted if entry.slot else "As measured"


def outcome(entry: Entry) -> str:
    """The log calls every right design that did not win a regression, even one that gained."""
    change = "" if entry.delta_pct is None else f"fitness {entry.delta_pct:+.1f}%"
    words = entry.outcome.replace("_", " ") + f" at {entry.step}" * bool(entry.step)
    if entry.outcome == SlotOutcome.IMPROVEMENT:
        words = "merged"
    elif entry.outcome == SlotOutcome.REGRESSION:
        is_noise = abs(entry.delta_pct or 0) <= entry.margin.fitness_pct
        words = "not merged"
        change += ", within the noise" * bool(change and is_noise)
    return ", ".join(filter(None, (words, change, "unproven" * entry.unproven)))


def fitness_by_round(log: Sequence[Entry]) -> Plot | None:
    def points(are_champions: bool) -> list[Point]:
        return [
            Point(entry.round, fitness, f"{entry.name}: {title(entry)}")
            for entry in log
            if entry.is_champion == are_champions
            if (fitness := entry.figures.fitness or entry.figures.fitness_if_proven)
        ]

    series = [Series("Champions", points(True), joined=True), Series("Not merged", points(False))]
    labels = "Round", "CoreMark iterations/s"
    return plot("Fitness of each proposal that was routed", *labels, series, counted=True)


_FIGURES = ("Fitness", "Gain", "CoreMark/MHz", "Fmax", "LUT4", "Block RAM", "DSP")


def _figures(entry: Entry, first: Entry) -> list[Cell]:
    new, old = entry.figures, first.figures
    gain = f"{new.fitness / old.fitness - 1:+.1%}" if new.fitness and old.fitness else None
    speed = [str(new.fitness), gain, str(new.coremark_per_mhz), str(new.fmax_mhz)]
    return [*speed, new.lut4, new.block_ram, new.dsp]
