from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tecpatl.cli.model_options import model_options, model_settings
from tecpatl.cli.output import json_option, say, say_json, warn
from tecpatl.cli.task_options import default_traces, max_attempts_option, tasks_option
from tecpatl.cli.trace_options import traces_folder_option

if TYPE_CHECKING:
    from tecpatl.dataset.run import Run
    from tecpatl.dataset.stats import Results


@click.command()
@click.argument("task")
@model_options
@click.option("--spec-level", default="full", show_default=True, help="The spec to give it.")
@max_attempts_option
@click.option(
    "--max-runs",
    type=click.IntRange(min=1),
    default=1,
    show_default=True,
    help="After a run with no right design, begin anew with the next sample, up to this many runs.",
)
@click.option(
    "--sample",
    type=click.IntRange(min=0),
    help="The run's number, which gives its seed. Default: the next one that has no trace.",
)
@traces_folder_option("The folder to write the trace under.", default=None)
@click.option(
    "--from-build",
    is_flag=True,
    help="Start from the design of the task's newest GDS build, and from what it missed.",
)
@click.option(
    "--exit-zero",
    is_flag=True,
    help="Exit with 0 also when the model finds no right design. An error still fails.",
)
@click.option(
    "--meanwhile",
    "recorded",
    metavar="TRACE",
    type=click.Path(path_type=Path),
    help="While a local model downloads, judge this recorded run's failure and repair again.",
)
@tasks_option
@json_option
def command(
    task: str,
    model: str,
    spec_level: str,
    max_attempts: int | None,
    max_runs: int,
    sample: int | None,
    traces: Path | None,
    from_build: bool,
    exit_zero: bool,
    recorded: Path | None,
    tasks_folder: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Have a model design TASK, and repair it until the gates pass it.

    In a challenge it then goes on to lower the cost, and the run keeps its best design.
    """
    from tecpatl.agent.loop import fresh_runs
    from tecpatl.agent.plan import SCRATCH, RunPlan
    from tecpatl.cli.meanwhile import meanwhile
    from tecpatl.cli.transcript import Transcript
    from tecpatl.dataset.samples import next_sample
    from tecpatl.gates.result import Verdict
    from tecpatl.gates.sim import simulate_reference
    from tecpatl.gates.tapeout.gate import require_passable
    from tecpatl.models.registry import open_model
    from tecpatl.tasks.suite import load_task
    from tecpatl.tools.limits import Limits

    loaded = load_task(task, tasks_folder)
    traces = traces or default_traces([loaded])
    loaded.spec(spec_level)
    origin, start = SCRATCH, None
    if from_build:
        from tecpatl.tapeout.repair import ORIGIN, start_from_build

        origin = ORIGIN
        start = start_from_build(loaded, traces, warn)
        say(f"From build {start.source}:\n{start.feedback}", err=as_json)
    simulate_reference(loaded, Limits())  # a broken task or tool should cost no model call
    require_passable(loaded)
    transcript, runs = Transcript(max_runs, err=as_json), []
    settings = replace(
        model_settings(model, **options), on_text=transcript.text, on_break=transcript.broken_off
    )
    while_fetching = meanwhile(recorded) if recorded else None
    with open_model(model, settings, while_fetching=while_fetching) as opened:
        if sample is None:
            sample = next_sample(traces, loaded.name, opened.name, spec_level)
        plan = RunPlan(loaded, spec_level, max_attempts, sample=sample, origin=origin, start=start)
        for run in fresh_runs(plan, opened, traces, max_runs, transcript):
            runs.append(run)
            transcript.ended(run)
    if opened.billed and not as_json:
        _say_spend(runs)
    last = runs[-1]
    verdict = Verdict(last.verdict or Verdict.ERROR)
    is_excused = exit_zero and verdict not in (Verdict.PASS, Verdict.ERROR)
    if as_json:
        say_json({**_summary(last), "earlier_runs": [_summary(run) for run in runs[:-1]]})
    elif from_build and last.first_pass:
        say("Only a new build shows whether that cures it. Start one with:")
        say(f"  tecpatl tt emit {task} --trace {last.path}")
    if is_excused:
        say(
            f"\n{last.head.model} found no right design for {loaded.name}. That is a result, not "
            "an error, and the traces keep it.\nRun again for new samples, or choose a stronger "
            "model with --model.",
            err=as_json,
        )
    raise SystemExit(0 if is_excused else verdict.exit_status)


def _results(runs: list["Run"]) -> "Results":
    """With the calls that no attempt records."""
    from tecpatl.dataset.spending import read_charges
    from tecpatl.dataset.stats import Results
    from tecpatl.dataset.summary import summary_of

    ids = {run.head.run_id for run in runs}
    charges = read_charges({run.path.parent for run in runs}, lambda damage: warn(str(damage)))
    return Results(map(summary_of, runs), (c for c in charges if c.purpose.run_id in ids))


def _say_spend(runs: list["Run"]) -> None:
    from tecpatl.reports.table import dollars

    results = _results(runs)
    if worst := results.worst_case_spend().usd:
        say(
            f"Billed: {dollars(results.spend().usd)}. Of that, {dollars(worst)} is the worst case "
            "of calls with no reply or count."
        )


def _summary(run: "Run") -> dict[str, object]:
    from tecpatl.dataset.costs import best_json, cost_json

    keys = ("run_id", "verdict", "label", "attempts", "stopped_early", "attempts_saved")
    results = _results([run])
    return {
        "task": run.head.task,
        **{key: getattr(run.end, key) for key in (*keys, "reason", "cost_usd")},
        "spend": asdict(results.spend()),
        "worst_case_spend": asdict(results.worst_case_spend()),
        "assurance": run.assurance and run.assurance.to_json(),
        "verilog": run.best_pass.verilog if run.best_pass else None,
        **(
            {**cost_json(run.best_pass), "best": best_json(run.best_pass)}
            if run.is_challenge
            else {}
        ),
        "trace": str(run.path),
    }
