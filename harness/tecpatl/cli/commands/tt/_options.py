"""What the commands of this group share."""

from pathlib import Path

import click

from tecpatl.cli.output import say

traces_option = click.option(
    "--traces",
    type=click.Path(file_okay=False, path_type=Path),
    default="traces",
    show_default=True,
    help="The folder of traces and builds.",
)


def tell(words: str) -> None:
    say(words, err=True)


def warn(damage: object) -> None:
    say(f"warning: {damage}", err=True)
