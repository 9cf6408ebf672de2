"""What `core new` and `core loop` share. A workflow hands its inputs over as variables."""

import math
from collections.abc import Callable
from typing import Any

import click

from tecpatl.cli.model_options import Command
from tecpatl.cli.output import say


def option(flag: str, **how: Any) -> Callable[[Command], Command]:
    return click.option(flag, envvar=f"TECPATL_CORE_{flag[2:].upper().replace('-', '_')}", **how)


solver_option = option(
    "--solver-seconds",
    type=click.IntRange(min=1),
    default=900,
    show_default=True,
    help="The CPU time that one formal check of a core may take.",
)


def progress(words: str) -> None:
    say(words, err=True)


def _goal(text: str) -> float:
    if not 0 <= (number := float(text)) < math.inf:
        raise ValueError(f"{text!r} is not a number, 0 or more.")
    return int(number) if number.is_integer() else number


def _bound(text: str) -> float | str:
    return "none" if text.lower() == "none" else _goal(text)


def fork_options(command: Command) -> Command:
    for each in [
        option("--dsp", type=_bound, metavar="N", help="The most DSPs, or none for no bound."),
        option("--block-ram", type=_bound, metavar="N", help="The most block RAMs, or none."),
        option("--coremark", type=_goal, metavar="C", help="The goal for fitness; 0 for none."),
        option("--lut", type=_goal, metavar="L", help="The goal for LUT4; 0 for none."),
        option("--base", metavar="CORE", help="What a new core is forked from. Default: baseline."),
        solver_option,
    ]:
        command = each(command)
    return command


def take_goals(options: dict[str, Any]) -> dict[str, float | None]:
    """Those that were given, by their names in core.yaml. None removes one."""
    names = {"coremark": "fitness", "lut": "lut4", "block_ram": "block_ram", "dsp": "dsp"}
    given = {name: options.pop(flag) for flag, name in names.items()}
    return {name: None if to == "none" else to for name, to in given.items() if to is not None}
