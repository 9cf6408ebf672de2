"""Print a report's table on the terminal, or add it to a workflow's job summary."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from tecpatl.cli.output import say

if TYPE_CHECKING:
    from tecpatl.reports.table import Table

summary_option = click.option(
    "--summary",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also add the results to this file, in Markdown.",
)


def say_titled(table: "Table") -> None:
    from tabulate import tabulate

    from tecpatl.inert import inert
    from tecpatl.reports.table import text

    rows = [[" ".join(inert(text(cell)).split()) for cell in row] for row in table.rows]
    sides = ["left" if names else "right" for names in table.holds_names]
    click.secho(table.title, bold=True)
    say(
        tabulate(rows, table.columns, colalign=sides, disable_numparse=True)
        if rows
        else table.empty
    )
    for sentence in table.sentences:
        say("".join(map(str, sentence)))
    say()


def add_to_summary(path: Path | None, table: "Table") -> None:
    from tecpatl.reports.markdown import markdown

    if path:
        with path.open("a", encoding="utf-8") as file:
            file.write(f"### {table.title}\n\n{markdown(table)}\n\n")
