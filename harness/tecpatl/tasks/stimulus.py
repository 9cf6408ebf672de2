"""The stimulus.txt of a reference-only task: each cycle's inputs, and the outputs that are wanted.

    rst en | count | count
    test random
    1 0 | - | 0
    0 1 | 0 | 1

Values are hexadecimal, and `-` is an output that is not checked. The outputs are those before the
cycle's rising edge, and then those after it. With no clock there are only the first.
"""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from tecpatl.errors import InputError
from tecpatl.tasks.files import field_error
from tecpatl.tasks.interface import Interface
from tecpatl.testbench.table import Row

Recording = Mapping[str, tuple[Row, ...]]
"""By test. A row has only the outputs that are checked."""

_ANY = "-"
_TEST = re.compile(r"^[ \t]*test[ \t]+(\w+)[ \t]*$", re.M)


def as_text(recording: Recording, interface: Interface) -> str:
    groups = _groups(interface)
    lines = [_heading(groups)]
    for test, rows in recording.items():
        lines.append(f"test {test}")
        lines += [
            " | ".join(
                " ".join(f"{int(bits[name], 2):x}" if name in bits else _ANY for name in ports)
                for ports, bits in zip(groups, (row.inputs, row.before, row.after), strict=False)
            ).strip()
            for row in rows
        ]
    return "\n".join(lines) + "\n"


def names_of_tests(path: Path, text: str) -> tuple[str, ...]:
    if not (names := _TEST.findall(text)):
        raise InputError(f"{path}: there is no test. Make the task again.")
    if repeated := [name for name in names if names.count(name) > 1]:
        raise field_error(path, repeated[0], "two tests have this name")
    return tuple(names)


def read_recording(path: Path, text: str, interface: Interface) -> Recording:
    groups = _groups(interface)
    heading, *lines = text.split("\n")
    if heading.split() != _heading(groups).split():
        raise field_error(path, "line 1", f"it must name the task's ports: {_heading(groups)}")
    tests: dict[str, list[Row]] = {}
    rows: list[Row] | None = None
    for number, line in enumerate(lines, 2):
        if test := _TEST.match(line):
            rows = tests[test[1]] = []
        elif line.strip():
            if rows is None or (row := _row(len(rows) + 1, line, groups)) is None:
                problem = "a test's cycle has a hexadecimal value that fits each port of line 1"
                raise field_error(path, f"line {number}", problem)
            rows.append(row)
    if empty := [name for name, cycles in tests.items() if not cycles]:
        raise field_error(path, empty[0], "this test has no cycle")
    return {name: tuple(cycles) for name, cycles in tests.items()}


def _groups(interface: Interface) -> list[Mapping[str, int]]:
    return [interface.driven_inputs, *[interface.outputs] * (2 if interface.clocks else 1)]


def _heading(groups: Sequence[Mapping[str, int]]) -> str:
    return " | ".join(map(" ".join, groups)).strip()


def _row(cycle: int, line: str, groups: Sequence[Mapping[str, int]]) -> Row | None:
    sides: list[dict[str, str]] = [{}, {}, {}]
    try:
        for side, (ports, cells) in zip(
            sides, zip(groups, line.split("|"), strict=True), strict=False
        ):
            for (name, width), cell in zip(ports.items(), cells.split(), strict=True):
                if cell != _ANY or side is sides[0]:
                    if (value := int(cell, 16)) >> width:
                        return None
                    side[name] = f"{value:0{width}b}"
    except ValueError:
        return None
    return Row(cycle, *sides)
