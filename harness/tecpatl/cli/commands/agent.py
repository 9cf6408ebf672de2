from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tecpatl.cli.commands.core._options import solver_option
from tecpatl.cli.output import json_option, say, say_json
from tecpatl.cli.task_options import default_traces, max_attempts_option, tasks_option
from tecpatl.cli.trace_options import traces_folder_option
from tecpatl.errors import InputError

if TYPE_CHECKING:
    from tecpatl.agent.standing import Standing
    from tecpatl.gates.result import GateResult
    from tecpatl.tournament.slot_workspace import SlotStanding, SlotWorkspace

_CORES = "cores/"
_workspace_option = click.option(
    "--workspace",
    metavar="DIR",
    envvar="TECPATL_WORKSPACE",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Default: the one that you are in.",
)


@click.group()
def command() -> None:
    """Play a task, or a slot of the tournament, with anything that has a shell.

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
@solver_option
@json_option
def start(
    task: str,
    model: str,
    into: Path | None,
    spec_level: str,
    max_attempts: int | None,
    traces: Path | None,
    tasks_folder: Path | None,
    solver_seconds: int,
    as_json: bool,
) -> None:
    """Begin a run of TASK, and make its workspace.

    As TASK, cores/NAME takes a slot in the next round of that core, with 3 attempts by default.
    Start all of a round's slots first: it is recorded when the last one ends.
    """
    from tecpatl.agent.episode import new_run
    from tecpatl.agent.plan import Named, RunPlan
    from tecpatl.agent.submissions import require_sound
    from tecpatl.agent.workspace import claiming, furnish
    from tecpatl.dataset.records import Mode
    from tecpatl.dataset.samples import next_sample
    from tecpatl.tasks.suite import load_task

    if task.startswith(_CORES) and not Path(task, "task.json").exists():
        if traces or tasks_folder or spec_level != "full":
            raise click.UsageError("--traces, --tasks and --spec-level are for tasks, not cores.")
        name = task.removeprefix(_CORES).rstrip("/")
        return _start_slot(name, model, into, max_attempts or 3, solver_seconds, as_json)
    loaded, author = load_task(task, tasks_folder), Named.of(model)
    loaded.spec(spec_level)
    traces, into = traces or default_traces([loaded]), into or Path(f"{loaded.name}-workspace")
    with claiming(into):
        require_sound(loaded)
        sample = next_sample(traces, loaded.name, author.name, spec_level)
        plan = RunPlan(loaded, spec_level, max_attempts, sample=sample, mode=Mode.AGENT)
        run = new_run(plan, author, traces)
    workspace = furnish(into, run, loaded)
    _say_started(workspace.run.status(), into, run.path, as_json)


def _start_slot(
    name: str, model: str, into: Path | None, attempts: int, solver_seconds: int, as_json: bool
) -> None:
    from tecpatl.agent.plan import Named
    from tecpatl.agent.workspace import claiming
    from tecpatl.cli.core_display import shown_judging
    from tecpatl.tournament import open_round
    from tecpatl.tournament.branch import branch_of
    from tecpatl.tournament.slot_workspace import SlotWorkspace

    branch, author = branch_of(name), Named.of(model)
    with claiming(into := into or Path(f"{name}-workspace")):
        run = open_round.join(name, author, attempts, into, shown_judging(solver_seconds))
    (workspace := SlotWorkspace(into.resolve(), run)).furnish()
    if not as_json:
        say(f"Slot {run.slot.name} of {name}. Its round will be recorded on the branch {branch}.")
    _say_started(workspace.status(), into, run.trace, as_json)


def _say_started(
    standing: "Standing | SlotStanding", into: Path, trace: Path, as_json: bool
) -> None:
    from tecpatl.agent.workspace import INSTRUCTIONS

    if as_json:
        say_json(standing.to_json() | {"workspace": str(into.resolve()), "trace": str(trace)})
    else:
        say(f"Workspace: {into}\nTrace: {trace}")
        say(f"Start the agent in the workspace, and tell it to follow {INSTRUCTIONS}.")


@command.command()
@click.option("--gates", metavar="A,B", help="Of lint, synth, cosim and coremark, only these.")
@_workspace_option
@json_option
def check(gates: str | None, workspace: Path | None, as_json: bool) -> None:
    """In a slot of the tournament: run the quick gates. It uses no attempt."""
    import msgspec

    if not (slot := _slot_in(workspace or Path())):
        raise InputError("Only a core's workspace has this command. Submit the design instead.")
    result, report = slot.check(None if gates is None else [g.strip() for g in gates.split(",")])
    if as_json:
        say_json(msgspec.to_builtins(result) | {"report": report})
    else:
        say(report)
    raise SystemExit(result.exit_status)


@command.command()
@click.argument("files", nargs=-1, type=click.Path(path_type=Path))
@_workspace_option
@json_option
def submit(files: tuple[Path, ...], workspace: Path | None, as_json: bool) -> None:
    """Judge the design in FILES, or in the workspace's design.v or design/, and record it.

    In a slot of the tournament, it judges rtl/ and takes no FILES.
    """
    from tecpatl.agent.episode import Watcher
    from tecpatl.agent.workspace import Workspace

    class Progress(Watcher):
        def gate(self, result: "GateResult") -> None:
            if not as_json and result.status != "skipped":
                say(f"  {result.name:<8} {result.status:<10} {result.seconds:.0f} s", err=True)

    places = [workspace] if workspace else [Path(), *files[:1]]
    standing: Standing | SlotStanding
    if slot := _slot_in(*places):
        if files:
            raise InputError("A core is all of rtl/, so name no files. No attempt was used.")
        standing = slot.submit()
    else:
        found = Workspace.find(*places)
        standing = replace(found.run, watcher=Progress()).submit(found.design(files))
    _show(standing, as_json)
    raise SystemExit(standing.exit_status)


@command.command()
@_workspace_option
@json_option
def status(workspace: Path | None, as_json: bool) -> None:
    """Show the last report, and how many attempts are left."""
    from tecpatl.agent.workspace import Workspace

    place = workspace or Path()
    _show((_slot_in(place) or Workspace.find(place).run).status(), as_json)


@command.command()
@_workspace_option
@json_option
def finish(workspace: Path | None, as_json: bool) -> None:
    """End the run with what has been submitted, and close its trace."""
    from tecpatl.agent.workspace import Workspace

    slot = _slot_in(place := workspace or Path())
    run = slot.run if slot else Workspace.find(place).run
    was_closed = run.read().end is not None
    _show((slot or run).finish(), as_json)
    if was_closed and not (as_json or slot):
        say("It had already ended, so nothing was changed.")


def _slot_in(*places: Path) -> "SlotWorkspace | None":
    """None in a task's workspace."""
    from tecpatl.agent.workspace import find_mark

    folder, mark = find_mark(*places)
    if mark.kind != "core":
        return None
    from tecpatl.cli.core_display import shown_judging
    from tecpatl.tournament.agent_slot import AgentSlot
    from tecpatl.tournament.slot_workspace import SlotWorkspace

    return SlotWorkspace(folder, AgentSlot.at(Path(mark.trace), shown_judging()))


def _show(standing: "Standing | SlotStanding", as_json: bool) -> None:
    if as_json:
        say_json(standing.to_json())
    else:
        say(str(standing))
