import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from tecpatl.cli.model_options import Command, Prices, dollar_amount, duration, setting_options
from tecpatl.cli.output import jobs_option, json_option, progress_bar, say, say_json, warn
from tecpatl.cli.tables import add_to_summary, say_titled, summary_option
from tecpatl.cli.task_options import default_traces, max_attempts_option, tasks_option
from tecpatl.cli.trace_options import DamageLog, split_names, traces_folder_option

_POSITIVE = click.IntRange(min=1)
_SETTINGS = ("api_base", "max_tokens", "reasoning_effort", "timeout", "concurrency")


def _option(*flags: str, env: str, **how: Any) -> Callable[[Command], Command]:
    """A workflow hands its inputs over as variables. One that is empty was not given."""
    return click.option(*flags, envvar=f"TECPATL_SWEEP_{env}", **how)


def _list_option(*flags: str, env: str, help: str) -> Callable[[Command], Command]:
    return _option(*flags, env=env, multiple=True, callback=split_names, metavar="NAMES", help=help)


@click.command()
@_option("--plan", env="PLAN", type=click.Path(path_type=Path), help="A YAML file. Flags beat it.")
@_list_option("--model", "-m", "models", env="MODELS", help="Default: TECPATL_MODEL, or local.")
@_list_option("--task", "tasks", env="TASKS", help="Default: all.")
@_option("--generate", env="GENERATE", type=_POSITIVE, metavar="N", help="Sweep N fresh tasks.")
@_option("--generate-seed", env="GENERATE_SEED", metavar="TEXT", help="As `generate --seed`.")
@_list_option("--generate-level", "levels", env="GENERATE_LEVELS", help="1 to 4. Default: all.")
@_list_option("--spec-level", "spec_levels", env="SPEC_LEVELS", help="Default: full.")
@_option("--samples", env="SAMPLES", type=_POSITIVE, help="Runs of each combination. Default: 1.")
@max_attempts_option
@click.option(
    "--agent",
    metavar="COMMAND",
    help="A shell command that plays each run in a workspace, with the instructions on stdin. "
    "--model names it, and --timeout limits each run (1800 s).",
)
@click.option(
    "--workspaces",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep the agent's workspaces and logs here.",
)
@click.option("--tools", is_flag=True, help="Have API models submit through tool calls.")
@_option("--escalate", env="ESCALATE", metavar="MODEL", help="Hand each stuck design to this one.")
@_option(
    "--from-mutants/--from-scratch",
    env="FROM_MUTANTS",
    default=None,
    help="Start from each of a task's known wrong designs, or from the spec alone (the default).",
)
@_option("--id", "sweep_id", env="ID", help="Resume the sweep of this id. Default: a new one.")
@click.option("--shard", metavar="I/N", default="1/1", help="Do only part I of N.")
@_option(
    "--budget-usd",
    env="BUDGET_USD",
    type=dollar_amount,
    metavar="USD",
    help="For all the shards together.",
)
@click.option(
    "--deadline", metavar="DURATION", callback=duration, help="Begin no call after 90s, 45m, 5h..."
)
@click.option("--concurrency", type=_POSITIVE, help="Calls at once to a provider. Default: 4.")
@jobs_option
@setting_options
@_option("--require-keys", env="REQUIRE_KEYS", is_flag=True, help="Skip no model: fail instead.")
@click.option("--dry-run", is_flag=True, help="Show the plan and its likely cost. Call no model.")
@traces_folder_option("The folder to resume from, and to write under.", default=None)
@summary_option
@tasks_option
@json_option
def command(
    plan: Path | None,
    models: tuple[str, ...],
    generate: int | None,
    generate_seed: str | None,
    levels: tuple[str, ...],
    sweep_id: str | None,
    agent: str | None,
    workspaces: Path | None,
    tools: bool,
    shard: str,
    deadline: float,
    price: Prices,
    jobs: int | None,
    require_keys: bool,
    dry_run: bool,
    traces: Path | None,
    summary: Path | None,
    tasks_folder: Path | None,
    as_json: bool,
    **fields: Any,
) -> None:
    """Run models on tasks, at each spec level, several times.

    NAMES are separated by commas, or the flag is repeated. The exit status is 3 if a provider
    or a tool fell short, and 0 if the sweep ended, or met its budget or its deadline.
    """
    deadline += time.monotonic()

    from contextlib import nullcontext
    from dataclasses import asdict, replace

    from tecpatl.cli.sweep_display import forecast_table, result_table, showing_progress
    from tecpatl.harvest.forecast import forecast, require_room
    from tecpatl.harvest.plan import amend, read_plan
    from tecpatl.harvest.scheduler import exclusive, run_sweep
    from tecpatl.harvest.slots import Shard, check_sweep_id, new_sweep_id
    from tecpatl.harvest.sweep import prepare
    from tecpatl.models.protocol import SAMPLING
    from tecpatl.tasks.suite import load_designs, load_task

    if agent is not None and len(models) != 1:
        raise click.UsageError("--agent needs one --model: the name that traces are to give it.")
    if not (models or plan):
        models = (os.environ.get("TECPATL_MODEL") or "local",)
    if generate or generate_seed or levels:
        if not (generate and generate_seed) or fields["tasks"] or tasks_folder:
            raise click.UsageError(
                "Fresh tasks need --generate and --generate-seed, and no --task."
            )
        fields["tasks"] = _generated(generate, generate_seed, levels, jobs)
        traces = traces or Path("traces")
    settings = {key: fields.pop(key) for key in (*_SETTINGS, *SAMPLING)} | {
        "agent": agent,
        "tools": tools or None,
    }
    wanted = amend(read_plan(plan) if plan else None, models, settings, **fields)
    wanted = wanted.priced(price.of([*dict.fromkeys(entry.name for entry in wanted.entries)]))
    chosen = [load_task(name, tasks_folder) for name in wanted.tasks] or load_designs(tasks_folder)
    if tasks_folder:
        wanted = amend(wanted, (), {}, tasks=tuple(str(task.folder) for task in chosen))
    traces = traces or default_traces(chosen)
    sweep_id, part = check_sweep_id(sweep_id or new_sweep_id()), Shard.parse(shard)
    with nullcontext() if dry_run else exclusive(traces, sweep_id, part):
        sweep = prepare(wanted, sweep_id, part, traces, DamageLog(), require_keys=require_keys)
        sweep = replace(sweep, workspaces=workspaces)
        figures: dict[str, object] = {"sweep_id": sweep_id, "shard": str(part)}
        figures |= {"skipped": sweep.models.skipped, "allowance_usd": sweep.allowance_usd()}
        if dry_run:
            forecasts = forecast(sweep)
            table, status = forecast_table(sweep, forecasts), 0
            figures |= {"to_do": [slot._asdict() for slot in sweep.to_do()]}
            figures |= {"forecasts": [*map(asdict, forecasts)]}
        else:
            say(f"Sweep {sweep_id}. If it is cut short, resume it with --id {sweep_id}", err=True)
            for reason in sweep.models.skipped.values():
                warn(f"skipped: {reason}")
            with showing_progress() as show:
                result = run_sweep(sweep, jobs=jobs, deadline=deadline, on_progress=show)
            table, status = result_table(sweep, result), 3 if result.fell_short else 0
            figures |= asdict(result)
    if as_json:
        say_json(figures)
    else:
        say_titled(table)
    add_to_summary(summary, table)
    if dry_run:
        require_room(sweep, forecasts)
    raise SystemExit(status)


def _generated(count: int, seed: str, levels: tuple[str, ...], jobs: int | None) -> tuple[str, ...]:
    """Their folders, in the cache."""
    from tecpatl.generator.generate import cached_tasks, choose, write_tasks

    names = choose(count, seed, levels=levels)
    folders: list[str] = []
    with progress_bar("Generating") as advance:
        for folder in write_tasks(names, cached_tasks(), jobs):
            folders.append(str(folder))
            advance(len(folders), count)
    return tuple(folders)
