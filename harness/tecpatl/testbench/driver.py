"""Drive and sample a design's pins, one clock cycle at a time.

     0 ns  the clock falls    } in an `early` cycle,
     5 ns  the inputs change  } the other way round
    10 ns  the outputs are sampled (`before`), then the clock rises
    20 ns  the outputs are sampled (`after`), and the next cycle begins

Inputs never change at a clock edge and every sample is taken long after the last change, so
there is no race, and the same test holds on a netlist whose flip-flops have delays. The second
sample tells a rising-edge output from a falling-edge one. Every other cycle is early, which
exposes a register deeper in that takes an input at the falling edge.
"""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from cocotb.triggers import Timer

from .signals import Signals
from .table import SHOWN_CYCLES, UNKNOWN_OUTPUT, BrokenRule, CycleTable, Row, is_early

Expected = Mapping[str, int | None]
"""Output name to its value. None means that any value will do."""

_UNKNOWN_BITS, _KNOWN_BITS = str.maketrans("1xz", "011"), str.maketrans("xz", "00")


def known_bits(bits: str) -> int:
    """With each x and z as 0."""
    return int(bits.translate(_KNOWN_BITS), 2)


class DesignFailure(AssertionError):
    """The design did not do what the test expects."""

    def __init__(self, message: str, table: CycleTable) -> None:
        super().__init__(f"{message}\n{table}")
        self.message = message
        self.table = table


class Driver:
    def __init__(
        self,
        dut: Any,
        clocks: Sequence[str],
        inputs: Mapping[str, int],
        outputs: Mapping[str, int],
        signals: Signals | None = None,
    ) -> None:
        self.cycles = 0
        self.reset_cycles = 0
        """Of the reset at power-up."""
        self.recording: list[Row] = []
        """Each cycle's inputs, and the values that the test has asked or read of its outputs.

        Of a port that was read by its signals, the other bits are x.
        """
        self.checks: list[list[tuple[str | bool, ...]]] = []
        """Each cycle's checks, in order: the moment, whether the edge had come, and the outputs."""
        self.samples: list[str] = []
        """All outputs' bits in each cycle that had an edge: before that, and then after it."""
        self.is_reactive = False
        """The test has read an output, so its recording need not hold for another design."""
        self._handed_over: set[str] = set()
        self._clocks = {name: dut[name] for name in clocks}
        self._several = tuple(clocks) if len(clocks) > 1 else ()
        self._signals = signals or Signals()
        self._widths = {**inputs, **outputs, **self._signals.widths}
        self._inputs = {name: dut[name] for name in inputs if name not in clocks}
        self._outputs = {name: dut[name] for name in outputs}
        self._driven: dict[str, int] = {}
        self._rows: deque[Row] = deque(maxlen=SHOWN_CYCLES)
        self._quarter, self._half = Timer(5, "ns"), Timer(10, "ns")

    @property
    def last_row(self) -> Row:
        """The only way for a test to read the design's outputs."""
        self.is_reactive = True
        return self._rows[-1]

    async def settle(self, inputs: Mapping[str, int]) -> None:
        """Start a cycle: drive every input, and sample once they have taken effect.

        With several clocks, `inputs` has 1 for each that is to rise, and 0 for the others.
        """
        self.cycles += 1
        if not self._clocks:
            self._drive(inputs)
        elif is_early(self.cycles):
            self._drive(inputs)
            await self._quarter
            self._lower_clocks()
        else:
            self._lower_clocks()
            await self._quarter
            self._drive(inputs)
        for name in self._handed_over:  # bus models start their payloads at x
            if not self._inputs[name].value.is_resolvable:
                self._inputs[name].value = 0
        await self._quarter
        bits = {name: self._bits(name, value) for name, value in inputs.items()}
        bits |= {name: str(self._inputs[name].value) for name in self._handed_over}
        self._rows.append(Row(self.cycles, bits, self._sample(), {}))
        self.recording.append(Row(self.cycles, bits, {}, {}))
        self.checks.append([])

    async def edge(self) -> None:
        """End the cycle: raise the clock and sample again."""
        row = self._rows[-1]
        for name, clock in self._clocks.items():
            if row.inputs.get(name) != "0":
                clock.value = 1
        await self._half
        after = self._sample()
        self._rows[-1] = Row(row.cycle, row.inputs, row.before, after)
        self.samples.append("".join([*row.before.values(), *after.values()]))

    def check(self, expected: Expected, before: bool = False) -> None:
        """Compare the newest sample, or the one before the newest edge. x and z are wrong."""
        if unknown := expected.keys() - self._outputs.keys():
            raise ValueError(f"{min(unknown)} is not one of the outputs {', '.join(self._outputs)}")
        if not self._rows:
            raise ValueError("there is nothing to check until a cycle has run")
        row = self._rows[-1]
        side = "before" if before or not row.after else "after"
        moment = "settled" if not self._clocks else side
        wanted = {name: self._bits(name, v) for name, v in expected.items() if v is not None}
        getattr(self.recording[-1], side).update(wanted)
        self.checks[-1].append((moment, bool(row.after), *wanted))
        if mismatches := row.mismatches(wanted, moment):
            table = CycleTable(
                tuple(self._rows), mismatches, self.reset_cycles, None, self._several
            )
            raise DesignFailure(table.summary, table)

    def read(self, name: str, mask: int = -1) -> int:
        """The bits of `mask` in a port, as they were before the newest edge."""
        if not self._rows:
            raise ValueError("there is nothing to read until a cycle has run")
        row = self.last_row
        if name in self._signals.pins:
            return self._read_signal(name, mask)
        if name in row.inputs:
            return int(row.inputs[name], 2) & mask
        if name not in row.before:
            raise ValueError(f"{name} is not one of the ports {', '.join(self._widths)}")
        bits = row.before[name]
        if int(bits.translate(_UNKNOWN_BITS), 2) & mask:
            raise self.failure(BrokenRule("known", UNKNOWN_OUTPUT, actual={name: bits}))
        if mask == -1:
            recorded = self.recording[-1]
            self.recording[-1] = replace(recorded, before={**recorded.before, name: bits})
        return known_bits(bits) & mask

    def _read_signal(self, name: str, mask: int) -> int:
        row, pins, read = self.last_row, self._signals.pins[name], dict(self.recording[-1].before)
        ports = {**row.inputs, **row.before}
        bits = "".join(ports[port][~bit] for port, bit in pins)
        if int(bits.translate(_UNKNOWN_BITS), 2) & mask:
            raise self.failure(BrokenRule("known", UNKNOWN_OUTPUT, actual={name: bits}))
        for place, (port, bit) in enumerate(reversed(pins)):
            if port in row.before and mask >> place & 1:
                known = list(read.get(port, "x" * self._widths[port]))
                known[~bit] = bits[~place]
                read[port] = "".join(known)
        self.recording[-1] = replace(self.recording[-1], before=read)
        return known_bits(bits) & mask

    def failure(self, rule: BrokenRule) -> DesignFailure:
        rows = tuple(self._signals.shown(replace(row, after={})) for row in self._rows)
        table = CycleTable(rows, (), self.reset_cycles, rule, self._several)
        return DesignFailure(table.summary, table)

    def hand_over(self, inputs: Iterable[str]) -> None:
        self._handed_over.update(inputs)
        self.is_reactive = True

    def wrap(self, name: str, value: int) -> int:
        """A negative value in two's complement. One that does not fit is the testbench's bug."""
        size = 1 << self._widths[name]
        if not -size // 2 <= value < size:
            raise ValueError(f"{value} does not fit the {self._widths[name]} bits of {name}")
        return value % size

    def _lower_clocks(self) -> None:
        for clock in self._clocks.values():
            clock.value = 0

    def _drive(self, inputs: Mapping[str, int]) -> None:
        for name, value in inputs.items():
            if name in self._clocks:
                continue
            if self._driven.get(name) != value and name not in self._handed_over:
                self._inputs[name].value = self._driven[name] = value

    def _bits(self, name: str, value: int) -> str:
        return format(self.wrap(name, value), f"0{self._widths[name]}b")

    def _sample(self) -> dict[str, str]:
        # Of a port declared `byte` or `integer`, `.value` is a signed number, with any x as 0.
        ports = self._outputs.items()
        return {name: port._handle.get_signal_val_binstr().lower() for name, port in ports}
