from pathlib import Path

import click

from tecpatl.cli.output import json_option, say_json
from tecpatl.cli.trace_options import DamageLog, traces_option


@click.command()
@click.argument("trace")
@click.option("--full", is_flag=True, help="Print every prompt, reply and design too.")
@traces_option
@json_option
def command(trace: str, full: bool, traces: list[Path], as_json: bool) -> None:
    """Tell one run's story. TRACE is its file, or its id or the start of that."""
    import msgspec

    from tecpatl.cli.story import say_run
    from tecpatl.dataset.costs import best_json
    from tecpatl.dataset.failures import diff_of, steps
    from tecpatl.dataset.selection import find_run

    run = find_run(trace, traces, DamageLog())
    if not as_json:
        say_run(run, full=full)
        return
    diffs = {step.number: diff_of(step) for step in steps(run)}
    attempts = [
        msgspec.to_builtins(attempt)
        | {"diff": diffs.get(attempt.attempt), "rejudged": attempt.attempt in run.rejudgements}
        for attempt in run.attempts
    ]
    start, end = msgspec.to_builtins([run.head, run.end])
    records = {"run_start": start, "attempts": attempts, "run_end": end}
    if run.is_challenge:
        records["best"] = best_json(run.best_pass)
    assurance = run.assurance and run.assurance.to_json()
    say_json({"trace": str(run.path), "verdict": run.verdict, "assurance": assurance, **records})
