"""Find tasks by name or folder."""

import json
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

from tecpatl.errors import InputError
from tecpatl.tasks.challenge import Challenge
from tecpatl.tasks.files import read_text
from tecpatl.tasks.native import Native
from tecpatl.tasks.task import Task, read_task


def bundled_tasks() -> Path:
    """The suite inside an installed package, or the checkout's when run from source."""
    package = Path(__file__).parents[1]
    packaged = package / "suite" / "tasks"
    return packaged if packaged.is_dir() else package.parents[1] / "tasks"


def folders_in(root: Path) -> list[Path]:
    """The task folders under `root`. One that has lost its task.json still counts, as broken."""
    marks = [*root.glob("*/task.json"), *root.glob("*/reference.v"), *root.glob("*/reference/")]
    return sorted({mark.parent for mark in marks})


def task_folders(only: Path | None = None) -> dict[str, Path]:
    """Every task by name, or those in `only`. One in ./tasks hides a bundled one of its name."""
    roots = [only] if only else [bundled_tasks(), Path("tasks")]
    found = {f.name: f for root in roots for f in folders_in(root)}
    if only and not found:
        raise InputError(f"{only} holds no task folder. `tecpatl import` makes some.")
    return dict(sorted(found.items()))


def kind_of(folder: Path) -> str:
    """Without the cost of loading the task. A damaged one is reported when it is loaded."""
    try:
        return str(json.loads(read_text(folder / "task.json")).get("kind", Native.name))
    except (InputError, ValueError, AttributeError):
        return Native.name


def load_task(task: str | Path, only: Path | None = None) -> Task:
    """Load a task by its name, or by the path of its folder."""
    known = task_folders(only)
    if isinstance(task, str) and task in known:
        return read_task(known[task])
    if Path(task).is_dir():
        return read_task(Path(task))
    raise no_such_task(str(task), known, only)


def no_such_task(name: str, known: Iterable[str], only: Path | None) -> InputError:
    close = get_close_matches(name, known, n=1)
    listing = f"tecpatl tasks --tasks {only}" if only else "tecpatl tasks"
    cure = f"Did you mean {close[0]}?" if close else f"`{listing}` lists them."
    return InputError(f"There is no task or task folder {name!r}. {cure}")


def load_tasks(only: Path | None = None) -> list[Task]:
    return [read_task(folder) for folder in task_folders(only).values()]


def load_designs(only: Path | None = None) -> list[Task]:
    """What "every task" means to a sweep: challenges are played only by name."""
    return [task for task in load_tasks(only) if not task.challenge]


def load_challenges() -> list[Task]:
    return [read_task(f) for f in task_folders().values() if kind_of(f) == Challenge.name]


def load_challenge(task: str) -> Task:
    if not (loaded := load_task(task)).challenge:
        cure = "`tecpatl tasks --kind challenge` lists those that are."
        raise InputError(f"{loaded.name} is no challenge, so it has no cost. {cure}")
    return loaded
