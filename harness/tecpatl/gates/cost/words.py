"""Read Yosys's flat netlist of word-wide cells into `Logic`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

from tecpatl.gates.cells.mapping import numbered_bits
from tecpatl.gates.circuit import Bit, Cell, Circuit
from tecpatl.gates.cost import operators
from tecpatl.gates.cost.canonical import fingerprints
from tecpatl.gates.cost.logic import (
    FALSE,
    TRUE,
    Form,
    Kind,
    Logic,
    bounds,
    combined,
    value_of,
    wrapped,
)

_SUMS = ("$add", "$sub", "$neg", "$mul")
Step = tuple[Cell, int | None]
"""A cell, or one bit of a cell whose bits are independent: such cells may feed each other."""


class Unmappable(Exception):
    """The recipe has no circuit for a part of the design."""


def read_logic(circuit: Circuit, clock: str | None) -> Logic:
    """Every flip-flop must be a plain `$dff`."""
    first = _Reader(circuit, clock, {})
    if not first.factors:
        return first.logic
    # Booth's method recodes one factor. Which one must not depend on which is written first.
    prints = fingerprints(first.logic)

    def rank(bits: Sequence[int]) -> tuple[int, list[tuple[bytes, int]]]:
        return len(bits), [(prints[bit >> 1], bit & 1) for bit in bits]

    recodes_a = {cell: min(a, b, key=rank) == a for cell, (a, b) in first.factors.items()}
    return _Reader(circuit, clock, recodes_a).logic


class _Reader:
    def __init__(self, circuit: Circuit, clock: str | None, recodes_a: Mapping[Cell, bool]) -> None:
        self.logic = logic = Logic()
        self.factors: dict[Cell, tuple[list[int], list[int]]] = {}
        """Of each multiplier that suits Booth's method."""
        self._recodes_a = recodes_a
        self._circuit = circuit
        self._literals: dict[Bit, int] = {"1": TRUE}
        self._forms: dict[Cell, Form] = {}
        self._readers: defaultdict[Bit, set[Cell | None]] = defaultdict(set)
        for cell in circuit.cells:
            for bit in cell.inputs:
                self._readers[bit].add(cell)
        for bit in circuit.port_bits("output"):
            self._readers[bit].add(None)

        for name in circuit.ports("input"):
            if name != clock:
                logic.inputs[name] = [logic.source(Kind.INPUT) for _ in circuit.port(name)]
                self._literals.update(zip(circuit.port(name), logic.inputs[name], strict=True))
        registers = [cell for cell in circuit.cells if cell.type == "$dff"]
        for cell in registers:
            logic.line = cell.line
            self._literals.update((bit, logic.source(Kind.REGISTER)) for bit in cell.outputs)
        for cell, place in self._steps():
            logic.line = cell.line
            if place is None:
                bits = [*self._whole(cell), *[FALSE] * len(cell.outputs)]
                self._literals.update(zip(cell.outputs, bits, strict=False))
            else:
                self._literals[cell.outputs[place]] = self._one_bit(cell, place)
        for cell in registers:
            states = [literal >> 1 for literal in self._read(cell.outputs)]
            logic.next_state.update(zip(states, self._read(_pin(cell, "D")), strict=True))
        logic.outputs = {name: self._read(circuit.port(name)) for name in circuit.ports("output")}
        for name, bit in _names(circuit.nets):
            if (literal := self._literals.get(bit, FALSE)) > TRUE:
                logic.names.setdefault(literal >> 1, name)

    def _steps(self) -> list[Step]:
        needs: dict[Step, Sequence[Bit]] = {}
        step_of: dict[Bit, Step] = {}
        for cell in self._circuit.cells:
            if cell.type in operators.BITWISE or cell.type in ("$mux", "$pmux"):
                for place, bit in enumerate(cell.outputs):
                    needs[cell, place], step_of[bit] = _slice(cell, place), (cell, place)
            elif cell.type != "$dff":
                needs[cell, None] = cell.inputs
                step_of.update(dict.fromkeys(cell.outputs, (cell, None)))
        graph = {step: [step_of[b] for b in bits if b in step_of] for step, bits in needs.items()}
        try:
            return list(TopologicalSorter(graph).static_order())
        except CycleError as error:
            line = next((cell.line for cell, place in error.args[1] if place is None), None)
            raise Unmappable(f"an operator on line {line} reads its own result") from error

    def _read(self, bits: Sequence[Bit]) -> list[int]:
        """An x, a z and an undriven wire are all 0."""
        self.logic.fills_in |= any(bit != "0" and bit not in self._literals for bit in bits)
        return [self._literals.get(bit, FALSE) for bit in bits]

    def _one_bit(self, cell: Cell, place: int) -> int:
        logic, (a, *others) = self.logic, self._read(_slice(cell, place))
        if cell.type in operators.BITWISE:
            return operators.BITWISE[cell.type](logic, a, *others)
        cases, selects = others[: len(others) // 2], others[len(others) // 2 :]
        if len(cases) == 1:
            return logic.choose(selects[0], cases[0], a)
        pairs = [(logic.any(selects) ^ 1, a), *zip(selects, cases, strict=True)]
        return logic.any(map(logic.all, pairs))

    def _whole(self, cell: Cell) -> list[int]:
        logic, kind, width, signed = self.logic, cell.type, len(cell.outputs), _is_signed(cell)
        a, b = self._read(_pin(cell, "A")), self._read(_pin(cell, "B"))
        widest = max(len(a), len(b))
        logic.fills_in |= _may_be_undefined(cell)
        if kind in _SUMS:
            self._forms[cell] = wrapped(self._sum(cell, a, b), width)
            return logic.bits(self._forms[cell], width)
        if kind in operators.COMPARISONS:
            sign, inverted = operators.COMPARISONS[kind]
            x, y = self._operand(cell, "A", None), self._operand(cell, "B", None)
            return [logic.is_negative(combined((x, sign), (y, -sign))) ^ inverted]
        if kind in operators.TESTS:
            if b:
                a, b = _extended(a, widest, signed), _extended(b, widest, signed)
            return [operators.TESTS[kind](logic, a, b)]
        if kind in ("$div", "$mod"):
            a, b = (_extended(bits, max(widest, width), signed) for bits in (a, b))
            return operators.divided(logic, a, b, signed)[kind == "$mod"]
        if kind in operators.SHIFTS:
            a = _extended(a, max(len(a), width), _flag(cell, "A_SIGNED") and kind != "$shiftx")
            if kind in ("$shift", "$shiftx") and _flag(cell, "B_SIGNED"):
                return operators.selected(logic, a, b, width)
            fill = a[-1] if kind == "$sshr" and _flag(cell, "A_SIGNED") else FALSE
            return operators.shifted(logic, a, b, width, fill, left=kind.endswith("l"))
        if cell.is_latch:  # one that is always open: real ones have been refused
            return self._read(_pin(cell, "D"))
        if kind == "$tribuf":
            return [logic.all([bit, *self._read(_pin(cell, "EN"))]) for bit in a]
        raise Unmappable(f"it has no circuit for the {kind} on line {cell.line}")

    def _sum(self, cell: Cell, a: list[int], b: list[int]) -> Form:
        x, y = (self._operand(cell, pin, len(cell.outputs)) for pin in "AB")
        if cell.type != "$mul":
            return combined(
                (x, -1 if cell.type == "$neg" else 1), (y, -1 if cell.type == "$sub" else 1)
            )
        for factor, other in [(x, y), (y, x)]:
            if factor.keys() <= {TRUE}:
                return combined((other, factor.get(TRUE, 0)))
        a, b = (_shortest(bits, len(cell.outputs), _is_signed(cell)) for bits in (a, b))
        if cell in self._recodes_a:
            return operators.booth_product(
                self.logic, *((b, a) if self._recodes_a[cell] else (a, b))
            )
        if operators.suits_booth(a, b):
            self.factors[cell] = a, b
        return operators.product(self.logic, a, b)

    def _operand(self, cell: Cell, pin: str, width: int | None) -> Form:
        """Its value, modulo 2**width if there is one.

        A sum that nothing else reads is merged in, so that `a * b + c` has one carry chain.
        """
        bits = _pin(cell, pin)
        own = value_of(self._read(bits), _is_signed(cell))
        shift = next((place for place, bit in enumerate(bits) if bit != "0"), 0)
        for inner in self._circuit.drivers.get(bits[shift], ()) if bits else ():
            if inner in self._forms and all(self._readers[b] <= {cell} for b in inner.outputs):
                form, size = self._forms[inner], len(inner.outputs)
                low, high = bounds(form)
                fits = (
                    -1 << size - 1 <= low and high < 1 << size - 1
                ) or 0 <= low <= high < 1 << size
                whole = value_of(self._read(inner.outputs), signed=low < 0)
                rest = combined((own, 1), (whole, -1 << shift))
                if (fits or (width and width <= size + shift)) and not (
                    wrapped(rest, width) if width else rest
                ):
                    return combined((form, 1 << shift))
        return own


def _pin(cell: Cell, name: str) -> list[Bit]:
    bits: list[Bit] = cell.data["connections"].get(name, [])
    return bits


def _flag(cell: Cell, parameter: str) -> bool:
    return "1" in cell.data["parameters"].get(parameter, "")


def _is_signed(cell: Cell) -> bool:
    return _flag(cell, "A_SIGNED") and (_flag(cell, "B_SIGNED") or not _pin(cell, "B"))


def _may_be_undefined(cell: Cell) -> bool:
    """Though its operands are defined."""
    if cell.type == "$shiftx":
        offset = _pin(cell, "B")
        furthest = sum(1 << place for place, bit in enumerate(offset) if bit != "0")
        may_be_negative = _flag(cell, "B_SIGNED") and offset[-1] != "0"
        return may_be_negative or furthest + len(cell.outputs) > len(_pin(cell, "A"))
    if cell.type in ("$div", "$mod"):
        return "1" not in _pin(cell, "B")
    return cell.type == "$tribuf" or cell.is_latch


def _extended(bits: list[int], width: int, signed: bool) -> list[int]:
    return bits + [bits[-1] if signed and bits else FALSE] * (width - len(bits))


def _shortest(bits: list[int], width: int, signed: bool) -> list[int]:
    """The signed number with the fewest bits that is the same modulo 2**width."""
    bits = _extended(bits, width, signed)[:width]
    while len(bits) > 1 and bits[-1] == bits[-2]:
        bits.pop()
    return bits


def _slice(cell: Cell, place: int) -> list[Bit]:
    """What one bit of the result reads: A and B, or a multiplexer's A, cases and selects."""
    a, b = _pin(cell, "A"), _pin(cell, "B")
    if cell.type not in operators.BITWISE:
        return [a[place], *b[place :: len(a)], *_pin(cell, "S")]
    return [
        bits[place] if place < len(bits) else bits[-1] if bits and _is_signed(cell) else "0"
        for bits in (a, b)
    ]


def _names(nets: Mapping[str, Any]) -> Iterator[tuple[str, Bit]]:
    """A register's own name first, and then those nearest the top."""
    named = [name for name, net in nets.items() if not net["hide_name"] and "$" not in name]
    named.sort(key=lambda n: ("register" not in nets[n]["attributes"], n.count("."), n))
    for name in named:
        for index, bit in numbered_bits(nets[name]).items():
            yield f"{name}[{index}]" if len(nets[name]["bits"]) > 1 else name, bit
