from functools import partial
from typing import TYPE_CHECKING, Any

import click

from tecpatl.cli.output import json_option, say, say_json
from tecpatl.cli.tables import say_titled
from tecpatl.cli.trace_options import (
    DamageLog,
    challenge_rankings,
    edition_option,
    ks_option,
    name_in_traces,
    scripted_option,
    selected_runs,
    selection_options,
)
from tecpatl.errors import InputError

if TYPE_CHECKING:
    from tecpatl.dataset.paired import Difference, Paired
    from tecpatl.reports.table import Cell, Table


@click.command()
@click.argument("a")
@click.argument("b")
@ks_option("Compare pass@k too.")
@partial(selection_options, model=False)
@edition_option
@scripted_option
@json_option
def command(
    a: str,
    b: str,
    ks: list[int],
    edition: int | None,
    include_scripted: bool,
    as_json: bool,
    **wanted: Any,
) -> None:
    """Compare models A and B, on the tasks that both have run."""
    from dataclasses import asdict

    from tecpatl.dataset.paired import compare, shared_modes
    from tecpatl.dataset.ranking import compare_scores
    from tecpatl.dataset.stats import Results
    from tecpatl.dataset.summary import summary_of
    from tecpatl.reports.challenges import paired_scores
    from tecpatl.reports.tables import left_out

    damage = DamageLog()
    runs = selected_runs(damage, model=(a, b), **wanted)
    results = Results(summary_of(run, include_scripted=include_scripted) for run in runs)
    a, b = name_in_traces(a), name_in_traces(b)
    scores = None
    if results.challenges:
        rankings = challenge_rankings(results, edition, wanted["task"])
        scores = compare_scores(rankings, a, b)
        if not (scores or any(view.scored for view in results.by_mode.values())):
            raise InputError(
                "No challenge of an edition has runs of two such models in one mode. "
                "`tecpatl stats` says which runs count."
            )
    paired = compare(results, a, b, ks) if not scores or shared_modes(results, a, b) else None
    if as_json:
        apart = {"left_out": results.left_out, "includes_scripted": include_scripted}
        figures = (asdict(paired) if paired else {"a": a, "b": b}) | {
            "challenges": scores and asdict(scores)
        }
        say_json({**figures, **apart, "damage": damage.to_json()})
        return
    if scores:
        say_titled(paired_scores(scores, a, b))
    if paired:
        say_titled(_table(paired))
    if unscored := left_out(results):
        say(unscored)
    if include_scripted:
        say("Scripted runs are counted here. They measure no model.")


def _table(paired: "Paired") -> "Table":
    from tecpatl.dataset.paired import FEWEST_UNITS
    from tecpatl.reports.table import Table, count

    rates = {f"pass@{k}": rate for k, rate in paired.pass_at_k.items()}
    rates |= {"After repair": paired.pass_after_repair} if paired.pass_after_repair else {}
    notes = []
    sides = zip((paired.a, paired.b), (paired.only_a, paired.only_b), strict=True)
    for place, (model, alone) in enumerate(sides):
        cut = f", {paired.cut_short[place]:,} cut short" * bool(paired.cut_short[place])
        unshared = f" Left out: {count(len(alone), 'task')} of its own." * bool(alone)
        notes.append(
            f"{'AB'[place]} is {model}: {count(paired.runs[place], 'run')}{cut}.{unshared}"
        )
    notes.append("The 95% interval and the two-sided p-value take tasks as the units.")
    if paired.pass_after_repair:
        notes.append("After repair counts only as many attempts as both models were allowed.")
    if len(paired.tasks) < FEWEST_UNITS:
        notes.append(f"It takes at least {FEWEST_UNITS} tasks to show a difference at that level.")
    return Table(
        f"A against B, on {count(len(paired.tasks), 'task')}",
        ["Rate", "A", "B", "A - B, in points", "p", "A better", "B better", "Tied"],
        [_row(name, rate) for name, rate in rates.items()],
        [*notes, f"The mode is {paired.mode}."],
    )


def _row(name: str, rate: "Difference") -> list["Cell"]:
    from tecpatl.reports.table import Name

    gap = rate.difference
    return [
        Name(name),
        f"{rate.a:.1%}",
        f"{rate.b:.1%}",
        f"{gap.value * 100:+.1f} ({gap.low * 100:+.1f} to {gap.high * 100:+.1f})",
        f"{rate.p_value:.3f}" if rate.p_value >= 0.001 else "<0.001",
        rate.a_better,
        rate.b_better,
        rate.tied,
    ]
