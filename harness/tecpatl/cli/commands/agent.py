from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tecpatl.cli.output import json_option, say, say_json
from tecpatl.cli.task_options import default_traces, max_attempts_option, tasks_option
from tecpatl.cli.trace_options import traces_folder_option

if TYPE_CHECKING:
    from tecpatl.agent.standing import Standing
    from tecpatl.gates.result import GateResult

_workspace_option = click.option(
    "--workspace",
    metavar="DIR",
    envvar="TECPATL_WORKSPACE",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Default: the one that you are in.",
)


@click.group()
def command() -> None:
    """Play a task from a workspace, with anything that has a shell.

    A workspace holds no reference or testbench, but an agent on this machine can read the
    installed ones. To keep them from it, run `tecpatl serve` on another machine.
    """


@command.command()
@click.argument("task")
@click.option("--model", "-m", required=True, help="Who plays, as the trace is to name it.")
@click.option(
    "--into",
    "--workspace",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="A new or empty folder.  [default: TASK-workspace]",
)
@click.option("--spec-level", default="full", show_default=True, help="The spec to give it.")
@max_attempts_option
@traces_folder_option("The folder to write the trace under.", default=None)
@tasks_option
@json_option
def start(
    task: str,
    model: str,
    into: Path | None,
    spec_level: str,
    max_attempts: int | None,
    traces: Path | None,
    tasks_folder: Path | None,
    as_json: bool,
) -> None:
    """Begin a run of TASK, and make its workspace."""
    from tecpatl.agent.episode import new_run
    from tecpatl.agent.plan import Named, RunPlan
    from tecpatl.agent.submissions import require_sound
    from tecpatl.agent.workspace import INSTRUCTIONS, claiming, furnish
    from tecpatl.dataset.records import Mode
    from tecpatl.dataset.samples import next_sample
    from tecpatl.tasks.suite import load_task

    loaded, author = load_task(task, tasks_folder), Named.of(model)
    loaded.spec(spec_level)
    traces, into = traces or default_traces([loaded]), into or Path(f"{loaded.name}-workspace")
    with claiming(into):
        require_sound(loaded)
        sample = next_sample(traces, loaded.name, author.name, spec_level)
        plan = RunPlan(loaded, spec_level, max_attempts, sample=sample, mode=Mode.AGENT)
        run = new_run(plan, author, traces)
    workspace = furnish(into, run, loaded)
    if as_json:
        places = {"workspace": str(workspace.folder), "trace": str(run.path)}
        say_json(workspace.run.status().to_json() | places)
    else:
        say(f"Workspace: {into}\nTrace: {run.path}")
        say(f"Start the agent in the workspace, and tell it to follow {INSTRUCTIONS}.")


@command.command()
@click.argument("files", nargs=-1, type=click.Path(path_type=Path))
@_workspace_option
@json_option
def submit(files: tuple[Path, ...], workspace: Path | None, as_json: bool) -> None:
    """Judge the design in FILES, or in the workspace's design.v or design/, and record it."""
    from tecpatl.agent.episode import Watcher
    from tecpatl.agent.workspace import Workspace

    class Progress(Watcher):
        def gate(self, result: "GateResult") -> None:
            if not as_json and result.status != "skipped":
                say(f"  {result.name:<8} {result.status:<10} {result.seconds:.0f} s", err=True)

    found = Workspace.find(*[workspace] if workspace else [Path(), *files[:1]])
    standing = replace(found.run, watcher=Progress()).submit(found.design(files))
    _show(standing, as_json)
    raise SystemExit(standing.exit_status)


@command.command()
@_workspace_option
@json_option
def status(workspace: Path | None, as_json: bool) -> None:
    """Show the last report, and how many attempts are left."""
    from tecpatl.agent.workspace import Workspace

    _show(Workspace.find(workspace or Path()).run.status(), as_json)


@command.command()
@_workspace_option
@json_option
def finish(workspace: Path | None, as_json: bool) -> None:
    """End the run with what has been submitted, and close its trace."""
    from tecpatl.agent.workspace import Workspace

    run = Workspace.find(workspace or Path()).run
    was_closed = run.read().end is not None
    _show(run.finish(), as_json)
    if was_closed and not as_json:
        say("It had already ended, so nothing was changed.")


def _show(standing: "Standing", as_json: bool) -> None:
    if as_json:
        say_json(standing.to_json())
    else:
        say(str(standing))
