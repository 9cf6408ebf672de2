"""Failing cycles as a waveform. Inputs change as a cycle begins; the clock rises half way."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from tecpatl.testbench.table import CycleTable, show

LANE = 30
_HIGH, _LOW = 6, 24
_SLANT = 3
_CHARACTER = 7.3
_BITS = re.compile("[01xz]+")


@dataclass(frozen=True)
class Stretch:
    """The time for which a signal holds one value."""

    path: str
    label_at: float = 0
    text: str = ""
    """Empty for a single bit at 0 or 1."""
    unknown: bool = False
    shade: str = ""
    """The area under a bit at 1, which tells it from the 0 of the lane above."""


@dataclass(frozen=True)
class Lane:
    name: str
    role: str
    """`clock`, `input`, `output`, `wrong` (an output that is) or `expected`."""
    stretches: list[Stretch]


@dataclass(frozen=True)
class Waveform:
    lanes: list[Lane]
    cycles: list[int]
    clocked: bool
    cycle_width: int
    fault: tuple[int, int] | None
    """The left edge and the width of the moment at which the outputs were wrong."""
    mismatches: Sequence[str]
    """In words."""


def waveform(table: CycleTable) -> Waveform | None:
    """None where the table holds nothing that can be drawn."""
    rows, mismatches = table.rows, table.mismatches
    sides = [side for row in rows for side in (row.inputs, row.before, row.after)]
    values = [bits for side in sides for bits in side.values()]
    values += [bits for m in mismatches for bits in (m.expected, m.actual)]
    if not rows or not values or not all(map(_BITS.fullmatch, values)):
        return None
    moments = {mismatch.moment for mismatch in mismatches}
    clocked = bool(moments - {"settled"}) or any(row.after for row in rows)
    # A slot is the time for which all values hold: a step, or half a cycle.
    per_cycle = 2 if clocked or table.clocks else 1
    width = max(44, round(_CHARACTER * max(len(show(bits)) for bits in values)) + 4 * _SLANT)
    faulty = (len(rows) - 1) * per_cycle + ("after" in moments)
    lanes = [
        Lane(name, role, _stretches(slots, width))
        for name, role, slots in _signals(table, per_cycle, faulty)
    ]
    fault = (faulty * width, width) if table.faults else None
    cycles = [table.number(row.cycle) for row in rows]
    clocked = (clocked or table.broken is not None) and not table.clocks
    return Waveform(lanes, cycles, clocked, width * per_cycle, fault, table.faults)


def _signals(
    table: CycleTable, per_cycle: int, faulty: int
) -> Iterator[tuple[str, str, Sequence[str | None]]]:
    """Each lane's name and role, and its value in every slot."""
    rows = table.rows
    for clock in table.clocks:
        yield clock, "clock", [level for row in rows for level in ("0", row.inputs.get(clock))]
    if per_cycle == 2 and not table.clocks:
        yield "clock", "clock", [level for r in rows for level in ("0", "1" if r.after else None)]
    for name in (name for name in rows[0].inputs if name not in table.clocks):
        yield name, "input", [row.inputs.get(name) for row in rows for _ in range(per_cycle)]
    expected = {mismatch.signal: mismatch.expected for mismatch in table.mismatches}
    for name in rows[0].before:
        # A broken rule leaves no sample after an edge, but the next step's stands for it.
        slots = [
            side.get(name)
            for row, then in zip(rows, [*(later.before for later in rows[1:]), {}], strict=True)
            for side in (row.before, row.after or (then if table.clocks else {}))[:per_cycle]
        ]
        yield name, "wrong" if name in expected else "output", slots
        if name in expected:
            yield "expected", "expected", [*[None] * faulty, expected[name]]


def _stretches(slots: Sequence[str | None], width: int) -> list[Stretch]:
    stretches, left, previous = [], 0, None
    for bits, held in groupby(slots):
        right = left + width * len(list(held))
        if bits in ("0", "1"):
            level, other = (_HIGH, _LOW) if bits == "1" else (_LOW, _HIGH)
            edge = f"{other}V" if previous in ("0", "1") else ""
            shade = f"M{left} {_LOW}V{_HIGH}H{right}V{_LOW}" if bits == "1" else ""
            stretches.append(Stretch(f"M{left} {edge}{level}H{right}", shade=shade))
        elif bits is not None:
            centre, inner_left, inner_right = LANE // 2, left + _SLANT, right - _SLANT
            top = f"M{left} {centre}L{inner_left} {_HIGH}H{inner_right}L{right} {centre}"
            outline = f"{top}L{inner_right} {_LOW}H{inner_left}Z"
            unknown = not set(bits) <= set("01")
            # A phone shows only the last cycles, so a long-held value is written near its end.
            label_at = max((left + right) / 2, right - width)
            stretches.append(Stretch(outline, label_at, show(bits), unknown))
        left, previous = right, bits
    return stretches
