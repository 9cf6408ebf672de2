"""`--tasks DIR`, and where the traces of the chosen tasks belong."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tecpatl.errors import InputError

if TYPE_CHECKING:
    from tecpatl.tasks.task import Task

max_attempts_option = click.option(
    "--max-attempts", type=click.IntRange(min=1), help="Default: 5, or 8 for a challenge."
)
tasks_option = click.option(
    "--tasks",
    "tasks_folder",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Take the tasks from this folder alone, such as one that `import` made.",
)


def default_traces(tasks: Iterable["Task"]) -> Path:
    """Traces of an imported suite quote its prompts, so they stay out of ours."""
    homes = {(Path() if t.kind.maintained_here else t.folder.parent) / "traces" for t in tasks}
    if len(homes) > 1:
        raise InputError("These tasks keep their traces in different places. Run each suite apart.")
    return homes.pop()
