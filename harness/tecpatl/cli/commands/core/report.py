from pathlib import Path

import click

from tecpatl.cli.output import json_option, say, say_json
from tecpatl.cli.tables import say_titled
from tecpatl.errors import InputError


@click.command()
@click.argument("name")
@click.option(
    "--chart",
    type=click.Path(dir_okay=False, path_type=Path),
    default="progress.png",
    show_default=True,
    help="Where to draw the chart.",
)
@json_option
def command(name: str, chart: Path, as_json: bool) -> None:
    """Print a core's champions, and draw its progress."""
    import msgspec

    from tecpatl.reports.cores import winners
    from tecpatl.tournament.branch import core_folder
    from tecpatl.tournament.chart import draw
    from tecpatl.tournament.log import read_log

    with core_folder(name) as folder:
        name, log = folder.resolve().name, read_log(folder)
    if not any(entry.is_champion for entry in log):
        raise InputError(f"{name} has been in no tournament. `tecpatl core loop` starts one.")
    chart.write_bytes(draw(name, log))
    if as_json:
        say_json({"core": name, "chart": str(chart), "entries": msgspec.to_builtins(log)})
    else:
        say_titled(winners(name, log))
        say(f"Chart: {chart}")
