import sys
import time
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tecpatl.cli.output import jobs_option, json_option, progress_bar, say, say_json, warn
from tecpatl.cli.task_options import default_traces, tasks_option
from tecpatl.cli.trace_options import DamageLog, traces_folder_option
from tecpatl.errors import HarnessError, InputError

if TYPE_CHECKING:
    from tecpatl.harvest.scoring import Scored, Scoring

_SECONDS_BETWEEN_LINES = 10


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, allow_dash=True))
@click.option("--model", "-m", required=True, help="The name of the model that wrote them.")
@click.option("--task", help="The task of every row, where no column names it.")
@click.option("--task-column", metavar="NAME", help="Default: task, task_id or custom_id.")
@click.option(
    "--completion-column",
    metavar="NAME",
    help="Default: completion, response, outputs and the like. Dots reach into a column.",
)
@click.option("--spec-level", default="full", show_default=True, help="Of rows that give none.")
@click.option("--id", "given_id", help="The set of samples to begin or resume. Default: by FILE.")
@jobs_option
@traces_folder_option("The folder to resume from, and to write under.", default=None)
@tasks_option
@json_option
def command(
    file: str,
    model: str,
    given_id: str | None,
    jobs: int | None,
    traces: Path | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """Judge the replies in a JSONL FILE, and write a trace for each.

    A row is {"task": ..., "completion": ...}, or a line of output from vLLM or a batch API. Run it
    again to resume: nothing is scored twice. The exit status is 2 if a row was bad, and 3 if a
    tool fell short; either way the other rows are scored.
    """
    from tecpatl.agent.plan import Named
    from tecpatl.harvest.scheduler import exclusive
    from tecpatl.harvest.scoring import Scoring, default_id
    from tecpatl.harvest.slots import Shard, check_sweep_id
    from tecpatl.training.sample_file import SampleReader

    author, bad_rows = Named(model), []

    def on_bad_row(line: int, problem: str) -> None:
        bad_rows.append({"line": line, "problem": problem})
        warn(f"{file}: line {line}: {problem}")

    with click.open_file(file, "rb") as lines:
        samples = list(SampleReader(**reading).read(file, lines, on_bad_row))
    if not samples:
        raise InputError(f"{file} holds no sample that can be scored.")
    traces = traces or default_traces(sample.task for sample in samples)
    batch_id = check_sweep_id(given_id or default_id(Path(file), traces))
    with exclusive(traces, f"{batch_id} of {model}", Shard()):
        scoring = Scoring(samples, author, batch_id, traces, DamageLog())
        if not given_id:
            scoring.require_fitting_id()
        scored = _showing_progress(scoring, jobs, file)
    verdicts = scoring.already_scored + Counter(each.verdict for each in scored)
    faults = [{"line": each.sample.line, "problem": each.fault} for each in scored if each.fault]
    new, earlier = len(scored) - len(faults), scoring.already_scored.total()
    if as_json:
        figures = {"samples": len(samples), "scored": new, "already_scored": earlier}
        problems = {"bad_rows": bad_rows, "errors": faults}
        say_json({"id": batch_id, **figures, "verdicts": verdicts, **problems})
    else:
        say(f"Samples scored: {new:,}. Scored before: {earlier:,}. Bad rows: {len(bad_rows):,}.")
        say(", ".join(f"{n:,} {verdict}" for verdict, n in verdicts.most_common()))
        say(f"The traces are in {traces}, for `tecpatl stats`.")
    raise SystemExit(
        HarnessError.exit_status if faults else InputError.exit_status * bool(bad_rows)
    )


def _showing_progress(scoring: "Scoring", jobs: int | None, file: str) -> list["Scored"]:
    """A bar on a terminal. In a log, a line now and then."""
    scored: list[Scored] = []
    next_line = 0.0
    with progress_bar("Scoring") as show:
        for each in scoring.run(jobs):
            scored.append(each)
            show(len(scored), len(scoring))
            if each.fault:
                warn(f"{file}: line {each.sample.line}: {each.fault}")
            is_due = time.monotonic() > next_line or len(scored) == len(scoring)
            if is_due and not sys.stderr.isatty():
                say(f"[{len(scored)}/{len(scoring)}]", err=True)
                next_line = time.monotonic() + _SECONDS_BETWEEN_LINES
    return scored
