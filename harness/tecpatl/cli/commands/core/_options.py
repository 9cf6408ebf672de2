"""What `core new` and `core loop` share. A workflow hands its inputs over as variables."""

import math
from collections.abc import Callable
from typing import Any

import click

from tecpatl.cli.model_options import Command
from tecpatl.cli.output import say


def option(flag: str, **how: Any) -> Callable[[Command], Command]:
    return click.option(flag, envvar=f"TECPATL_CORE_{flag[2:].upper().replace('-', '_')}", **how)


def progress(words: str) -> None:
    say(words, err=True)


def _goal(text: str) -> float:
    if not 0 <= (number := float(text)) < math.inf:
        raise ValueError(f"{text!r} is not a number, 0 or more.")
    return int(number) if number.is_integer() else number


def fork_options(command: Command) -> Command:
    for each in [
        option("--coremark", type=_goal, metavar="C", help="The goal for fitness; 0 for none."),
        option("--lut", type=_goal, metavar="L", help="The goal for LUT4; 0 for none."),
        option("--base", metavar="CORE", help="What a new core is forked from. Default: baseline."),
    ]:
        command = each(command)
    return command
