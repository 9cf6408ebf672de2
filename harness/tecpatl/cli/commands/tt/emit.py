import math
import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tecpatl.cli.commands.tt._options import traces_option
from tecpatl.cli.output import json_option, say, say_json, warn
from tecpatl.errors import InputError

if TYPE_CHECKING:
    from tecpatl.tasks.task import Task

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("task", required=False)
@click.option("--trace", type=_FILE, help="Take the design that passed in this trace.")
@click.option(
    "--design",
    type=click.Path(exists=True, path_type=Path),
    help="Take the design in this Verilog file, or folder.",
)
@click.option("--reference", is_flag=True, help="Take the task's reference, labelled as such.")
@click.option("--record", is_flag=True, help="Take the design that holds a challenge's record.")
@click.option(
    "--datasheet", type=_FILE, help="With --design and no TASK: its datasheet, in Markdown."
)
@click.option(
    "--top", metavar="NAME", help="The top module's name on the shuttle; `auto` makes a unique one."
)
@click.option("--author", default="Tecpatl", show_default=True, help="For the datasheet.")
@click.option(
    "--clock-period",
    metavar="NS",
    type=click.FloatRange(1, 1e9),
    help="The timing constraint. Default: the task's.",
)
@click.option("--booth/--no-booth", default=None, help="Booth multipliers. Default: the task's.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The project's folder. Default: tt_projects/TASK.",
)
@click.option("--replace", is_flag=True, help="Write over files that were edited there.")
@traces_option
@json_option
def command(
    task: str | None,
    trace: Path | None,
    design: Path | None,
    reference: bool,
    record: bool,
    datasheet: Path | None,
    top: str | None,
    author: str,
    clock_period: float | None,
    booth: bool | None,
    out: Path | None,
    replace: bool,
    traces: Path,
    as_json: bool,
) -> None:
    """Write a Tiny Tapeout project for TASK, or for a --design and its --datasheet.

    The design is the best pass in the traces, unless an option names another. It is judged first.
    """
    import msgspec

    from tecpatl.tapeout import designs
    from tecpatl.tapeout.emit import emit, shuttle_metadata, unique_name
    from tecpatl.tapeout.project import provenance
    from tecpatl.tasks.suite import load_task

    if sum(map(bool, (trace, design, reference, record))) > 1:
        raise click.UsageError("Give only one of --trace, --design, --reference and --record.")
    if clock_period and math.isnan(clock_period):
        raise click.BadParameter("nan is not a number.", param_hint="'--clock-period'")
    if bool(task) == bool(datasheet) or (datasheet and not design):
        raise click.UsageError("Give a TASK, or else both --design and --datasheet.")
    loaded = _task_of(datasheet, design) if datasheet and design else load_task(str(task))
    shuttle_metadata(loaded)
    if reference:
        chosen = designs.the_reference(loaded)
    elif record:
        chosen = designs.the_record(loaded)
    elif design:
        chosen = designs.from_file(loaded, design)
    else:
        chosen = designs.best_pass(loaded, trace or traces / loaded.name, warn)
    folder = out or Path("tt_projects", loaded.name)
    if top == "auto":
        top = unique_name(author, loaded.title, chosen.verilog)
    manifest = emit(
        loaded,
        chosen,
        folder,
        author=author,
        period_ns=clock_period,
        booth=booth,
        top=top,
        replace=replace,
    )
    if as_json:
        say_json({"project": str(folder), **msgspec.to_builtins(manifest)})
    else:
        say(f"Wrote {folder}. The design is {provenance(chosen)}.")
        say(f"Build it: tecpatl tt push {out or loaded.name} --repository OWNER/NAME")


def _task_of(datasheet: Path, design: Path) -> "Task":
    """It lasts as long as the command."""
    from tecpatl.agent.passages import without_comments
    from tecpatl.tapeout.datasheet import read_datasheet, task_of
    from tecpatl.tasks.design import Design
    from tecpatl.tasks.files import read_text
    from tecpatl.tools.process import scratch_folder

    tops = re.findall(r"\bmodule\s+(tt_um_\w+)", without_comments(Design.read(design).text), re.A)
    if len(tops) != 1:
        raise InputError(f"{design} must have one module whose name begins with tt_um_.")
    try:
        sheet = read_datasheet(read_text(datasheet))
    except InputError as error:
        raise InputError(f"{datasheet}: {error}") from error
    folder = click.get_current_context().with_resource(scratch_folder())
    return task_of(sheet, tops[0], folder / tops[0])
