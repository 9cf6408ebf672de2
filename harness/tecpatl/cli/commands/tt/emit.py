import math
from pathlib import Path

import click

from tecpatl.cli.commands.tt._options import traces_option
from tecpatl.cli.output import json_option, say, say_json, warn

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("task")
@click.option("--trace", type=_FILE, help="Take the design that passed in this trace.")
@click.option(
    "--design",
    type=click.Path(exists=True, path_type=Path),
    help="Take the design in this Verilog file, or folder.",
)
@click.option("--reference", is_flag=True, help="Take the task's reference, labelled as such.")
@click.option("--record", is_flag=True, help="Take the design that holds a challenge's record.")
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
    task: str,
    trace: Path | None,
    design: Path | None,
    reference: bool,
    record: bool,
    author: str,
    clock_period: float | None,
    booth: bool | None,
    out: Path | None,
    replace: bool,
    traces: Path,
    as_json: bool,
) -> None:
    """Write a Tiny Tapeout project for TASK.

    The design is the best pass in the traces, unless an option names another. It is judged first.
    """
    import msgspec

    from tecpatl.tapeout import designs
    from tecpatl.tapeout.emit import emit, shuttle_metadata
    from tecpatl.tapeout.project import provenance
    from tecpatl.tasks.suite import load_task

    if sum(map(bool, (trace, design, reference, record))) > 1:
        raise click.UsageError("Give only one of --trace, --design, --reference and --record.")
    if clock_period and math.isnan(clock_period):
        raise click.BadParameter("nan is not a number.", param_hint="'--clock-period'")
    loaded = load_task(task)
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
    manifest = emit(
        loaded, chosen, folder, author=author, period_ns=clock_period, booth=booth, replace=replace
    )
    if as_json:
        say_json({"project": str(folder), **msgspec.to_builtins(manifest)})
    else:
        say(f"Wrote {folder}. The design is {provenance(chosen)}.")
        say(f"Build it: tecpatl tt push {out or loaded.name} --repository OWNER/NAME")
