"""A sweep in words: its forecast, its progress and its results."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bar

from tecpatl.cli.output import say
from tecpatl.dataset.costs import cost_of
from tecpatl.harvest.forecast import ATTEMPTS, REPLY_TOKENS, Forecast
from tecpatl.harvest.meter import BUDGET
from tecpatl.harvest.scheduler import Progress, SweepResult
from tecpatl.harvest.sweep import Sweep
from tecpatl.harvest.tally import Tally
from tecpatl.reports.table import Name, Sentence, Table, count, dollars, listed


@contextmanager
def showing_progress() -> Iterator[Callable[[Progress], None]]:
    """A bar on a terminal. In a log, a line for each run."""
    console = Console(stderr=True)
    columns = BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}")
    with Bar(
        *columns,
        TimeElapsedColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    ) as bar:
        line = bar.add_task("", total=None)

        def show(now: Progress) -> None:
            words = f"{now.passed} passed, {dollars(now.spent_usd)} spent"
            bar.update(line, completed=now.done, total=now.total, description=words)
            if now.run and not console.is_terminal:
                head = now.run.head
                start = f" from {head.origin} {head.start.source}" if head.start else ""
                run = f"{head.model} {head.task} {head.spec_level}{start}: {now.run.verdict}"
                run += f" ({now.run.assurance})" * bool(now.run.assurance)
                run += f", {cost}" if (cost := cost_of(now.run.best_pass)) else ""
                say(f"[{now.done}/{now.total}, {words}] {run}", err=True)

        yield show


def forecast_table(sweep: Sweep, forecasts: Sequence[Forecast]) -> Table:
    plan, allowance = sweep.plan, sweep.allowance_usd()
    likely = [forecast.likely_usd for forecast in forecasts]
    total = None if None in likely else sum(filter(None, likely))
    allowed = [plan.max_attempts or task.kind.attempts for task in sweep.tasks.values()]
    notes: list[str | Sentence] = [
        ["Tasks: ", *listed(sorted(sweep.tasks)), "."],
        [
            "Spec levels: ",
            *listed(plan.spec_levels),
            f". {count(plan.samples, 'sample')} of each"
            f"{', from each mutant' * plan.from_mutants}, "
            f"with up to {count(max(allowed, default=0), 'attempt')}.",
        ],
        f"Likely cost: {dollars(total)}. "
        + ("There is no budget." if allowance is None else f"It stops at {dollars(allowance)}."),
    ]
    if allowance is not None and (total or 0) > allowance:
        notes.append("The budget is likely to end it early. Raise it, or sweep less.")
    if any(forecast.basis == "guess" for forecast in forecasts):
        notes.append(f"A guess takes {ATTEMPTS} replies of {REPLY_TOKENS:,} tokens for each run.")
    if stronger := sweep.models.stronger:
        notes.append(["Each stuck run adds one of ", Name(stronger.name), ", not counted here."])
    for forecast in forecasts:
        if allowance is not None and (forecast.reserved_usd or 0) > allowance:
            cure = "Raise the budget, use fewer shards, or lower its max_tokens."
            notes.append([Name(forecast.model), f" would stop at once. {cure}"])
    return Table(
        f"Plan of {_title(sweep)}",
        ["Model", "Runs to do", "Likely cost", "From", "Worst case of a call"],
        [
            [Name(f.model), f.runs, dollars(f.likely_usd), f.basis, dollars(f.reserved_usd)]
            for f in forecasts
        ],
        [*notes, *_reasons("Skipped", sweep.models.skipped)],
    )


def result_table(sweep: Sweep, result: SweepResult) -> Table:
    notes: list[str | Sentence] = [
        f"This time: {count(result.new_runs, 'run')}, for {dollars(result.spent_usd)}.",
        *_reasons("Skipped", sweep.models.skipped | result.broken_tasks),
        *_reasons("Stopped", result.stopped),
        *_reasons("Last outage of", result.outages),
    ]
    if any(row.errors or row.left for row in result.tallies):
        more = " and a larger budget" * (BUDGET in result.stopped.values())
        notes.append(["To go on, run it again with ", Name(f"--id {sweep.id}"), f"{more}."])
    return tally_table(f"Results of {_title(sweep)}", result.tallies, notes)


def tally_table(
    title: str, tallies: Sequence[Tally], notes: Sequence[str | Sentence], left: str = "Left"
) -> Table:
    reasons: list[Sentence] = [
        [Name(t.model), ", last error: ", Name(t.last_error)] for t in tallies if t.last_error
    ]
    if guessed := sum(t.worst_case_usd for t in tallies):
        reasons.append(
            [f"{dollars(guessed)} of the cost is the worst case of calls with no reply or count."]
        )
    return Table(
        title,
        ["Model", "Origin", "Finished", "Passed", "By repair", "Errors", left, "Cost"],
        [
            [
                *(Name(t.model), Name(t.origin), t.finished, t.passed, t.repaired, t.errors),
                *(t.left, dollars(None if t.unpriced_calls else t.cost_usd)),
            ]
            for t in tallies
        ],
        [*reasons, *notes],
        empty="There are no runs.",
    )


def _title(sweep: Sweep) -> str:
    return f"sweep {sweep.id}" + f", shard {sweep.shard}" * (sweep.shard.count > 1)


def _reasons(verb: str, reasons: dict[str, str]) -> list[Sentence]:
    return [
        [f"{verb} ", Name(name), ": ", Name(" ".join(reason.removeprefix(name).split()))]
        for name, reason in reasons.items()
    ]
