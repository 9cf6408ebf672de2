from typing import TYPE_CHECKING, Any

import click

from tecpatl.cli.output import json_option, say, say_json
from tecpatl.cli.trace_options import DamageLog, selected_runs, selection_options

if TYPE_CHECKING:
    from tecpatl.dataset.failures import Failure
    from tecpatl.dataset.run import Run


@click.command()
@selection_options
@click.option("--label", multiple=True, help="Only this label, such as logic_bug; repeatable.")
@click.option("--verdict", multiple=True, help="Only this verdict, such as SIM_FAIL; repeatable.")
@click.option("--repaired", is_flag=True, help="Only failures whose next attempt passed.")
@click.option("--limit", type=click.IntRange(min=1), help="Stop after this many.")
@click.option(
    "--diff-lines",
    type=click.IntRange(min=0),
    default=40,
    show_default=True,
    help="The most lines of each diff to print. --json has them all.",
)
@json_option
def command(
    label: tuple[str, ...],
    verdict: tuple[str, ...],
    repaired: bool,
    limit: int | None,
    diff_lines: int,
    as_json: bool,
    **wanted: Any,
) -> None:
    """List each failure, with the tool's message and the change that followed."""
    from itertools import islice

    from tecpatl.cli.story import say_failure
    from tecpatl.dataset.selection import chosen_failures
    from tecpatl.reports.table import count

    runs = selected_runs(DamageLog(), **wanted)
    found = islice(chosen_failures(runs, labels=label, verdicts=verdict, repaired=repaired), limit)
    if as_json:
        say_json([_as_json(run, failure) for run, failure in found])
        return
    passed = []
    for run, failure in found:
        say_failure(run, failure, diff_lines)
        passed.append(failure.repaired)
    say(f"{count(len(passed), 'failure')}, {sum(passed):,} repaired at the next attempt.")


def _as_json(run: "Run", failure: "Failure") -> dict[str, object]:
    keys = ("run_id", "task", "task_hash", "model", "spec_level", "origin", "scripted")
    return {
        "trace": str(run.path),
        **{key: getattr(run.head, key) for key in keys},
        "attempt": failure.step.number,
        **{key: getattr(failure.step.record, key) for key in ("verdict", "label", "feedback")},
        "next_verdict": failure.answer and failure.answer.record.verdict,
        "repaired": failure.repaired,
        "diff": failure.diff,
    }
