"""The last cycles before a failure, as data and as text."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

SHOWN_CYCLES = 8

Bits = Mapping[str, str]
"""Port name to its bits, most significant first, each one of `01xz`."""


def is_early(cycle: int) -> bool:
    """Whether a testbench changes this cycle's inputs before the clock falls, not after."""
    return cycle % 2 == 0


@dataclass(frozen=True)
class Row:
    cycle: int
    inputs: Bits
    before: Bits
    """The outputs once the inputs have settled, before the rising edge."""
    after: Bits
    """The outputs after that edge, with the same inputs. Empty if the edge never came."""


@dataclass(frozen=True)
class Mismatch:
    signal: str
    expected: str
    actual: str
    cycle: int
    moment: str
    """`before` or `after` the rising edge, or `settled` where there is no clock."""

    def __str__(self) -> str:
        when = (
            f"at step {self.cycle}"
            if self.moment == "settled"
            else f"{self.moment} the rising clock edge of cycle {self.cycle}"
        )
        return f"{self.signal} is {show(self.actual)}, expected {show(self.expected)}, {when}"


@dataclass(frozen=True)
class CycleTable:
    rows: tuple[Row, ...]
    mismatches: tuple[Mismatch, ...] = ()
    """The outputs that were wrong in the last row."""

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(
            tuple(Row(**row) for row in data["rows"]),
            tuple(Mismatch(**mismatch) for mismatch in data.get("mismatches", ())),
        )

    @property
    def summary(self) -> str:
        text = "; ".join(map(str, self.mismatches))
        if any(set(mismatch.actual) - set("01") for mismatch in self.mismatches):
            text += " (x is an unknown value and z an undriven one)"
        return text

    def __str__(self) -> str:
        if not self.rows:
            return ""
        inputs, outputs = list(self.rows[0].inputs), list(self.rows[0].before)
        clocked = all(m.moment != "settled" for m in self.mismatches)
        lines = [["cycle" if clocked else "step", "|", *inputs, "|", *outputs]]
        for row in self.rows:
            driven = [show(row.inputs[name]) for name in inputs]
            lines.append([str(row.cycle), "|", *driven, "|", *(_change(row, n) for n in outputs)])
        text = _align(lines)
        if self.mismatches:
            wanted = ", ".join(f"{m.signal} = {show(m.expected)}" for m in self.mismatches)
            text += f"  <-- expected {wanted}"
        if "->" in text:
            text += "\n(a->b: the output was a before that cycle's rising edge, and b after it)"
        return text


def show(bits: str) -> str:
    """Narrow values in decimal, wide ones in hexadecimal, partly unknown ones in binary.

    Always as Verilog writes them, since a model copies what it is shown into its design.
    """
    width = len(bits)
    if set(bits) <= set("01"):
        value = int(bits, 2)
        return str(value) if width <= 4 else f"{width}'h{value:0{(width + 3) // 4}X}"
    return bits[0] if len(set(bits)) == 1 else f"{width}'b{bits}"


def _change(row: Row, name: str) -> str:
    before = row.before[name]
    after = row.after.get(name, before)
    return show(before) if after == before else f"{show(before)}->{show(after)}"


def _align(lines: Iterable[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(" ".join(map(str.rjust, line, widths)) for line in lines)
