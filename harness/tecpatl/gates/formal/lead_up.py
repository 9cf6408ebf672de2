"""Tell what a counterexample's inputs did before the cycles that its table shows."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from tecpatl.gates.formal.miter import Witness
from tecpatl.testbench.table import CycleTable, show

FIRST_LINES, LAST_LINES = 12, 24
_SPELLED_OUT = 3
"""Among the cycles that are left out, a port with so few changes still has them listed."""

Change = tuple[int, dict[str, str]]
"""A cycle, and the new value of each input that changes in it."""


def lead_up(witness: Witness, widths: Mapping[str, int], table: CycleTable) -> tuple[str, ...]:
    changes: list[Change] = []
    cycle = 1
    before: Mapping[str, int] = {}
    for stretch in witness.stretches:
        new = {name: value for name, value in stretch.inputs.items() if before.get(name) != value}
        if new and cycle < table.rows[0].cycle:
            shown = {name: show(f"{value:0{widths[name]}b}") for name, value in new.items()}
            changes.append((table.number(cycle), shown))
        cycle, before = cycle + stretch.cycles, stretch.inputs
    if len(changes) <= FIRST_LINES + LAST_LINES + 1:
        return tuple(_line(change, table.unit) for change in changes)
    lines = [_line(change, table.unit) for change in changes[:FIRST_LINES] + changes[-LAST_LINES:]]
    lines.insert(FIRST_LINES, _digest(changes[FIRST_LINES:-LAST_LINES], table.unit))
    return tuple(lines)


def _line(change: Change, unit: str) -> str:
    cycle, values = change
    return f"{unit} {cycle}: {', '.join(f'{name} = {value}' for name, value in values.items())}"


def _digest(changes: Sequence[Change], unit: str) -> str:
    by_port = defaultdict(list)
    for cycle, values in changes:
        for name, value in values.items():
            by_port[name].append(f"{name} = {value} in {unit} {cycle}")
    parts = (
        ", ".join(told) if len(told) <= _SPELLED_OUT else f"{name} changes {len(told)} times"
        for name, told in by_port.items()
    )
    return f"{unit}s {changes[0][0]} to {changes[-1][0]}: {'; '.join(parts)}"
