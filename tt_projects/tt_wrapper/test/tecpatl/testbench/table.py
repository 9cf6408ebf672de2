"""The last cycles before a failure, as data and as text."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

SHOWN_CYCLES = 8
UNKNOWN_OUTPUT = "an output that matters must be 0 or 1 (x is unknown, and z undriven)"

Bits = Mapping[str, str]
"""Port name to its bits, most significant first, each one of `01xz`."""


def is_early(cycle: int) -> bool:
    """Whether a testbench changes this cycle's inputs before the clock falls, not after."""
    return cycle % 2 == 0


@dataclass(frozen=True)
class Row:
    cycle: int
    """Counted from power-up. `CycleTable.number` gives the one to show."""
    inputs: Bits
    before: Bits
    """The outputs once the inputs have settled, before the rising edge."""
    after: Bits
    """The outputs after that edge, with the same inputs. Empty if the edge never came."""

    def at(self, moment: str) -> Bits:
        return self.after if moment == "after" else self.before

    def mismatches(self, wanted: Bits, moment: str) -> tuple["Mismatch", ...]:
        actual = self.at(moment)
        wrong = (name for name, bits in wanted.items() if bits != actual[name])
        return tuple(Mismatch(n, wanted[n], actual[n], self.cycle, moment) for n in wrong)


@dataclass(frozen=True)
class Mismatch:
    signal: str
    expected: str
    actual: str
    cycle: int
    moment: str
    """`before` or `after` the rising edge, or `settled` where there is no clock."""

    def describe(self, number: int) -> str:
        when = (
            f"at step {number}"
            if self.moment == "settled"
            else f"{self.moment} the rising clock edge of cycle {number}"
        )
        return f"{self.signal} is {show(self.actual)}, expected {show(self.expected)}, {when}"


@dataclass(frozen=True)
class BrokenRule:
    """A failure where the spec states a contract, and fixes no cycle."""

    name: str
    text: str
    transaction: int | None = None
    """Counted from 1 since the last reset."""
    request: Bits = field(default_factory=dict)
    expected: Bits = field(default_factory=dict)
    actual: Bits = field(default_factory=dict)
    """In these three, a value that belongs to no one port has the name ""."""

    def __str__(self) -> str:
        def listed(values: Bits) -> str:
            return ", ".join(f"{n} = {show(b)}" if n else show(b) for n, b in values.items())

        facts = [
            f"this is transaction {self.transaction}" if self.transaction else "",
            self.request and f"its request is {listed(self.request)}",
            self.expected and f"expected {listed(self.expected)}",
            self.actual and f"the design gives {listed(self.actual)}",
        ]
        details = "; ".join(str(fact) for fact in facts if fact)
        return f"{self.text}. {details[0].upper()}{details[1:]}" if details else self.text


@dataclass(frozen=True)
class CycleTable:
    rows: tuple[Row, ...]
    mismatches: tuple[Mismatch, ...] = ()
    """The outputs that were wrong in the last row."""
    reset_cycles: int = 0
    """Of the reset at power-up, which the numbers that are shown leave out."""
    broken: BrokenRule | None = None
    """Or the rule that the last row breaks. The rows then have no `after`."""
    clocks: tuple[str, ...] = ()
    """Where there are several. A row is then a step, and its inputs have 1 for each that rises."""

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(
            tuple(Row(**row) for row in data["rows"]),
            tuple(Mismatch(**mismatch) for mismatch in data.get("mismatches", ())),
            data.get("reset_cycles", 0),
            BrokenRule(**data["broken"]) if data.get("broken") else None,
            tuple(data.get("clocks", ())),
        )

    @property
    def unit(self) -> str:
        """What a row is called."""
        is_step = self.clocks or any(m.moment == "settled" for m in self.mismatches)
        return "step" if is_step else "cycle"

    def number(self, cycle: int) -> int:
        """As a spec's example counts: 1 is the first cycle after the reset at power-up."""
        return cycle - self.reset_cycles

    @property
    def faults(self) -> list[str]:
        if rule := self.broken:
            cycle = self.number(self.rows[-1].cycle)
            return [f"the rule `{rule.name}` is broken in {self.unit} {cycle}: {rule}"]
        return [mismatch.describe(self.number(mismatch.cycle)) for mismatch in self.mismatches]

    @property
    def summary(self) -> str:
        text = "; ".join(self.faults)
        if any(set(mismatch.actual) - set("01") for mismatch in self.mismatches):
            text += " (x is an unknown value and z an undriven one)"
        return text

    def __str__(self) -> str:
        if not self.rows:
            return ""
        inputs, outputs = list(self.rows[0].inputs), list(self.rows[0].before)
        lines = [[self.unit, "|", *inputs, "|", *outputs]]
        for row in self.rows:
            driven = [show(row.inputs[name]) for name in inputs]
            changes = [_change(row, name) for name in outputs]
            lines.append([str(self.number(row.cycle)), "|", *driven, "|", *changes])
        text = _align(lines)
        if self.mismatches:
            wanted = ", ".join(f"{m.signal} = {show(m.expected)}" for m in self.mismatches)
            text += f"  <-- expected {wanted}"
        if self.broken:
            text += f"  <-- breaks `{self.broken.name}`"
        if "->" in text:
            text += "\n(a->b: the output was a before that cycle's rising edge, and b after it)"
        if self.clocks:
            text += "\n(A clock that is shown as 1 rises at the end of that step.)"
        return text


def show(bits: str) -> str:
    """In hexadecimal, where a narrow port's 0 to 9 need no prefix. Unknown bits need binary.

    Always as Verilog writes them, since a model copies what it is shown into its design.
    """
    width = len(bits)
    if set(bits) <= set("01"):
        value = int(bits, 2)
        return str(value) if width <= 4 and value <= 9 else f"{width}'h{value:0{(width + 3) // 4}X}"
    return bits[0] if len(set(bits)) == 1 else f"{width}'b{bits}"


def assignments(values: Mapping[str, int]) -> list[str]:
    """Of registers whose widths are not known."""
    return [f"{name} = {v}" if v <= 9 else f"{name} = 'h{v:X}" for name, v in values.items()]


def _change(row: Row, name: str) -> str:
    before = row.before[name]
    after = row.after.get(name, before)
    return show(before) if after == before else f"{show(before)}->{show(after)}"


def _align(lines: Iterable[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(" ".join(map(str.rjust, line, widths)) for line in lines)
