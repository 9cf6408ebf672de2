"""The options of the commands that read or write traces."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from tecpatl.cli.output import warn
from tecpatl.errors import InputError

if TYPE_CHECKING:
    from tecpatl.dataset.ranking import Rankings
    from tecpatl.dataset.reader import Damage
    from tecpatl.dataset.records import Charge
    from tecpatl.dataset.run import Run
    from tecpatl.dataset.selection import Selection
    from tecpatl.dataset.stats import Results
    from tecpatl.tasks.task import Task

Command = TypeVar("Command", bound=Callable[..., Any])


def _or_default(ctx: click.Context, param: click.Parameter, given: Sequence[Path]) -> list[Path]:
    """A fresh checkout has no ./traces, and that is no error."""
    return list(given) or [folder for folder in [Path("traces")] if folder.exists()]


traces_option = click.option(
    "--traces",
    multiple=True,
    type=click.Path(path_type=Path),
    callback=_or_default,
    help="A folder or file of traces; repeat it for more.  [default: traces]",
)
edition_option = click.option(
    "--edition", type=int, help="Score challenges against this edition. Default: the latest."
)
scripted_option = click.option(
    "--include-scripted", is_flag=True, help="Count scripted runs too, to try the command out."
)


def traces_folder_option(help: str, default: str | None = "traces") -> Callable[[Command], Command]:
    """For a command that takes one folder. With no default, it calls `default_traces`."""
    shown = bool(default) or "traces, which for imported tasks is beside them"
    folder = click.Path(file_okay=False, path_type=Path)
    return click.option("--traces", type=folder, default=default, show_default=shown, help=help)


def split_names(
    ctx: click.Context, param: click.Parameter, given: Sequence[str]
) -> tuple[str, ...]:
    return tuple(filter(None, (name.strip() for names in given for name in names.split(","))))


def _counts(ctx: click.Context, param: click.Parameter, given: Sequence[str]) -> list[int]:
    counts = [count for text in given for count in text.split(",")]
    positive: Any = click.IntRange(min=1)
    return [positive.convert(count, param, ctx) for count in counts]


def ks_option(help: str) -> Callable[[Command], Command]:
    help += " For several, use commas or repeat it."
    return click.option("-k", "--k", "ks", metavar="K", multiple=True, callback=_counts, help=help)


def selection_options(command: Command, *, model: bool = True) -> Command:
    for flag, meaning in [
        ("--task-hash", "version of a task"),
        ("--mode", "mode, such as chat or agent"),
        ("--spec-level", "spec level"),
        *[("--model", "model")] * model,
        ("--task", "task"),
    ]:
        help = f"Only this {meaning}. For several, use commas or repeat it."
        command = click.option(flag, multiple=True, callback=split_names, help=help)(command)
    return traces_option(command)


class DamageLog(list["Damage"]):
    """Warns of each damaged line as it is met, and keeps them all for the JSON."""

    def __call__(self, damage: "Damage") -> None:
        self.append(damage)
        warn(damage)

    def to_json(self) -> list[dict[str, object]]:
        return [{"path": str(d.path), "line": d.line, "problem": d.problem} for d in self]


def selected_runs(damage: DamageLog, traces: Sequence[Path], **wanted: Any) -> Iterator["Run"]:
    from tecpatl.dataset.reader import read_runs

    return _selection(**wanted).of(read_runs(traces, damage))


def selected_charges(damage: DamageLog, traces: Sequence[Path], **wanted: Any) -> list["Charge"]:
    from tecpatl.dataset.spending import read_charges

    return [*filter(_selection(**wanted).takes, read_charges(traces, damage))]


def _selection(**wanted: Any) -> "Selection":
    from tecpatl.dataset.selection import Selection

    wanted["model"] = tuple(map(name_in_traces, wanted["model"]))
    return Selection(**wanted)


def challenge_rankings(results: "Results", edition: int | None, tasks: Sequence[str]) -> "Rankings":
    """Over the challenges that `--task` names, or else all those of the edition."""
    from tecpatl.dataset.ranking import rank
    from tecpatl.tasks.record import find_edition

    return rank(results.challenges, find_edition(edition, tasks))


def name_in_traces(model: str) -> str:
    from tecpatl.models.local.names import parse_local

    return parse_local(model).name if model == "local" else model


def readable_tasks() -> list["Task"]:
    """One broken task must not keep a harvest from being published, so it is only a warning."""
    from tecpatl.tasks.suite import task_folders
    from tecpatl.tasks.task import read_task

    tasks = []
    for folder in task_folders().values():
        try:
            tasks.append(read_task(folder))
        except InputError as error:
            warn(error)
    return tasks
