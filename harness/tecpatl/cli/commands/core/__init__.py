"""`tecpatl core`."""

import click

from tecpatl.cli.commands.core import evaluate, finish, loop, new, offer, report


@click.group()
def command() -> None:
    """Judge RV32IM cores, and let models evolve them."""


command.add_command(evaluate.command, "eval")
command.add_command(finish.command, "finish")
command.add_command(loop.command, "loop")
command.add_command(new.command, "new")
command.add_command(offer.command, "offer")
command.add_command(report.command, "report")
