from typing import TYPE_CHECKING, Any

import click

from tecpatl.cli.output import json_option, say, say_json
from tecpatl.cli.tables import say_titled
from tecpatl.cli.trace_options import (
    DamageLog,
    challenge_rankings,
    edition_option,
    ks_option,
    scripted_option,
    selected_charges,
    selected_runs,
    selection_options,
)

if TYPE_CHECKING:
    from tecpatl.dataset.ranking import Rankings
    from tecpatl.dataset.stats import Results, Spend
    from tecpatl.reports.table import Table


@click.command()
@click.option(
    "--by", type=click.Choice(["model", "task", "spec-level"]), default="model", show_default=True
)
@ks_option("The k of pass@k. Default: as many samples as there are, up to 5.")
@edition_option
@selection_options
@scripted_option
@json_option
def command(
    by: str,
    ks: list[int],
    edition: int | None,
    include_scripted: bool,
    as_json: bool,
    **wanted: Any,
) -> None:
    """Show pass rates, scores on challenges, repair rates and costs."""
    from tecpatl.dataset.records import now
    from tecpatl.dataset.stats import Results
    from tecpatl.dataset.summary import summary_of

    damage = DamageLog()
    runs = selected_runs(damage, **wanted)
    summaries = (summary_of(run, include_scripted=include_scripted) for run in runs)
    results = Results(summaries, selected_charges(damage, **wanted), ks)
    by, today, k = by.replace("-", "_"), now()[:10], ks[-1] if ks else None
    rankings = challenge_rankings(results, edition, wanted["task"]) if results.challenges else None
    if as_json:
        figures = _as_json(results, by, k, today) | {"challenges": _rankings_json(rankings)}
        say_json({**figures, "includes_scripted": include_scripted, "damage": damage.to_json()})
    else:
        if rankings:
            _print_rankings(rankings, by)
        _print(results, by, k, today)
        if include_scripted:
            say("Scripted runs are counted here. They measure no model.")


def _rankings_json(rankings: "Rankings | None") -> object:
    if rankings is None:
        return None
    from tecpatl.reports.challenges import rankings_json

    return rankings_json(rankings)


def _print_rankings(rankings: "Rankings", by: str) -> None:
    from tecpatl.reports.challenges import by_challenge, leaderboards

    for mode, table in leaderboards(rankings).items():
        say_titled(table)
        if by == "task" and mode in rankings.modes:
            say_titled(by_challenge(rankings.modes[mode], mode))


def _scores_json(results: "Results", by: str, k: int | None) -> dict[str, object]:
    """Of one mode."""
    from dataclasses import asdict

    from tecpatl.reports.suites import side_by_side

    used, scores = results.scores(by, k)
    of_an_origin = ("runs", "verified", "cut_short", "pass_after_repair", "cost_usd")
    shared = None
    if by != "task":
        comparison = results.compare(by, k)
        shared = {
            "k": comparison.k,
            "tasks": comparison.tasks,
            "rows": [{"rank": comparison.ranks[s.name], **asdict(s)} for s in comparison.scores],
            "unranked": comparison.unranked,
        }
    return {
        "mode": results.mode,
        "k": used,
        "runs": len(results.scored),
        "verified": sum(score.verified for score in scores),
        "rows": [*map(asdict, scores)],
        "shared": shared,
        "assurance": [*map(asdict, results.passes(by))],
        "repairs": [*map(asdict, results.repair_rates())],
        "other_origins": [
            {"origin": origin, "model": s.name} | {key: asdict(s)[key] for key in of_an_origin}
            for origin, s in results.other_origins()
        ],
        "imported": [*map(asdict, side_by_side(results.scored))],
        "cut_short": results.cut_short,
    }


def _as_json(results: "Results", by: str, k: int | None, today: str) -> dict[str, object]:
    from dataclasses import asdict

    from tecpatl.reports.cores import core_work

    modes = {mode: _scores_json(view, by, k) for mode, view in results.by_mode.items()}
    return {
        "by": by,
        **modes[results.mode],
        "modes": modes,
        "cores": [*map(asdict, core_work(results.cores))],
        "task_hashes": results.versions,
        "older_versions": [
            {"task": task, "task_hash": task_hash, "runs": runs}
            for (task, task_hash), runs in results.older_versions.items()
        ],
        "left_out": results.left_out,
        "spend": {"total": asdict(results.spend()), "today": asdict(results.spend(today))},
        "worst_case_spend": {
            "total": asdict(results.worst_case_spend()),
            "today": asdict(results.worst_case_spend(today)),
        },
    }


def _tables(results: "Results", by: str, k: int | None) -> list["Table"]:
    """Of one mode."""
    from tecpatl.reports import tables
    from tecpatl.reports.suites import suite_table

    if by == "task":
        shown = [tables.tasks(results, k)]
    else:
        comparison = results.compare(by, k)
        shown = [(tables.leaderboard if by == "model" else tables.spec_levels)(comparison)]
        if sum(score.runs for score in comparison.scores) < len(results.scored):
            shown.append(tables.all_runs(results, by, k))
    shown += [tables.assurance(results, by), suite_table(results.scored)]
    shown += [tables.repairs(results), tables.other_origins(results)]
    return [tables.of_mode(table, results, explained=table is shown[0]) for table in shown]


def _print(results: "Results", by: str, k: int | None, today: str) -> None:
    from tecpatl.dataset.summary import LeftOut
    from tecpatl.reports import tables
    from tecpatl.reports.cores import work_table
    from tecpatl.reports.table import count, dollars

    if not (results.counted or results.cores or results.challenges):
        hint = " --include-scripted counts scripted ones." * bool(
            results.left_out[LeftOut.SCRIPTED]
        )
        say(f"There are no runs to score.{hint}")
    shown = [table for view in results.by_mode.values() for table in _tables(view, by, k)]
    for table in [*shown, work_table(results.cores)]:
        if table.rows:
            say_titled(table)
    if left_out := tables.left_out(results):
        say(left_out)
    for (task, task_hash), runs in results.older_versions.items():
        say(f"  {runs:,} on {task}: see them with --task-hash {task_hash}")
    say(f"Billed today (UTC): {_money(results.spend(today))}. In all: {_money(results.spend())}.")
    if (worst := results.worst_case_spend()).usd:
        calls = count(worst.calls - worst.calls_of_unknown_cost, "call")
        say(f"Of that, {dollars(worst.usd)} is the worst case of {calls} with no reply or count.")


def _money(spend: "Spend") -> str:
    from tecpatl.reports.table import count, dollars

    unknown = spend.calls_of_unknown_cost
    return dollars(spend.usd) + f", and {count(unknown, 'call')} of unknown cost" * bool(unknown)
