from pathlib import Path
from typing import TYPE_CHECKING

import click

from tecpatl.cli.output import jobs_option, json_option, progress_bar, say, say_json, warn
from tecpatl.cli.task_options import default_traces, tasks_option

if TYPE_CHECKING:
    from tecpatl.harvest.rejudge import Change


@click.command()
@click.argument("traces", nargs=-1, type=click.Path(path_type=Path))
@click.option("--record", is_flag=True, help="Write each change to a new file.")
@click.option("--sample", type=click.IntRange(min=1), help="Take only this many designs.")
@click.option("--seed", type=int, default=0, show_default=True, help="Chooses the sample.")
@jobs_option
@tasks_option
@json_option
def command(
    traces: tuple[Path, ...],
    record: bool,
    sample: int | None,
    seed: int,
    jobs: int | None,
    tasks_folder: Path | None,
    as_json: bool,
) -> None:
    """Judge the designs in TRACES (by default the tasks' own) again, and list what changed.

    The exit status is 1 if a verdict changed or a pass got weaker though its task is the same,
    or a cost changed though its recipe is too, unless that is recorded.
    """
    from tecpatl.dataset.reader import Damage, read_runs
    from tecpatl.harvest import rejudge
    from tecpatl.tasks.suite import load_tasks

    damage: list[Damage] = []
    default = default_traces(load_tasks(tasks_folder)) if tasks_folder else Path("traces")
    runs = read_runs(traces or [default], damage.append)
    with progress_bar("Judging") as advance:
        result = rejudge.rejudge(
            runs, tasks=tasks_folder, sample=sample, seed=seed, jobs=jobs, on_progress=advance
        )
    written = rejudge.record(result.changes) if record else []
    left_out = [f"{count} left out: {reason}" for reason, count in result.skipped.items()]
    for warning in [*damage, *left_out]:
        warn(warning)
    for error in result.errors:
        say(f"error: {error}", err=True)
    if as_json:
        say_json(
            {
                "designs": result.designs,
                "changes": [_as_json(change) for change in result.changes],
                "errors": result.errors,
                "skipped": result.skipped,
                "recorded": [*map(str, written)],
            }
        )
    else:
        for change in result.changes:
            say(_describe(change))
        for path in written:
            say(f"Recorded in {path}")
        passes = sum(change.only_assurance for change in result.changes)
        costs = sum(change.cost_changed for change in result.changes)
        verdicts = len(result.changes) - passes - costs
        say(
            f"Designs judged: {result.designs}. Verdicts changed: {verdicts}."
            + f" Costs measured anew: {costs}." * bool(costs)
            + f" Passes whose assurance changed: {passes}." * bool(passes)
        )
    overturned = not record and any(not change.expected for change in result.changes)
    raise SystemExit(1 if overturned else 3 if result.errors else 0)


def _as_json(change: "Change") -> dict[str, object]:
    import msgspec

    keys = ("run_id", "attempt", "task", "previous_verdict", "previous_label", "previous_assurance")
    keys_of_today = ("verdict", "label", "assurance")
    line = msgspec.to_builtins(change.record)
    fields = {key: line[key] for key in (*keys, *keys_of_today)}
    if any(change.costs):
        fields |= dict(zip(("previous_cost", "cost"), change.costs, strict=True))
    return {"trace": str(change.trace), **fields, "differences": change.differences}


def _describe(change: "Change") -> str:
    new = change.record
    before = _words(new.previous_verdict, new.previous_label or new.previous_assurance)
    after = _words(new.verdict, new.label or new.assurance)
    then, today = (f", cost {cost:,.10g}" if cost else "" for cost in change.costs)
    before, after = before + then, after + today
    causes = [_cause(name, *values) for name, values in change.differences.items()]
    cause = "; ".join(causes) or "the task, the judge and the tools are the same: it did not repeat"
    return f"{change.trace}, attempt {new.attempt}: {before} -> {after}\n  {cause}"


def _words(verdict: str, detail: object) -> str:
    return f"{verdict} ({detail})" if detail else verdict


def _cause(name: str, then: str | None, today: str | None) -> str:
    from tecpatl.harvest.rejudge import JUDGE

    if name == JUDGE:
        return f"the judge changed: {then or 'one that recorded no digest'} -> {today}"
    return f"{name} {then} -> {today}"
