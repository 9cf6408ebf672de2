"""Print for people or for programs. Text from models and designs stays text."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from tecpatl.gates.result import GateResult

json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON value, and nothing else, on stdout."
)

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_COLOURS = {"pass": "green", "fail": "red", "error": "red", "undecided": "yellow"}


def inert(text: str) -> str:
    """Spell out the characters that a terminal would obey."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def say(text: str = "", *, colour: str | None = None, err: bool = False) -> None:
    click.secho(inert(text), fg=colour, err=err)


def say_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def say_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from tabulate import tabulate

    say(tabulate(rows, headers, disable_numparse=True))


def say_gate(gate: "GateResult", *, err: bool = False) -> None:
    from tecpatl.gates.feedback import summary

    line = f"  {gate.name:<8} {gate.status:<10} {summary(gate)}"
    say(line.rstrip(), colour=_COLOURS.get(gate.status), err=err)
