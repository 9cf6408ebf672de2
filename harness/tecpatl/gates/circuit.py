"""A flat netlist from Yosys's JSON, and the questions that the gates ask of its wiring."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Any

from tecpatl.tools.memo import cached_property

Bit = int | str
"""A net's number, or a constant such as "0"."""

_STORAGE = re.compile(r"dff|dlatch|^\$_?(ff|sr)(_|$)|memwr", re.I)
_SYNCHRONOUS = ("$dff", "$dffe", "$memwr", "$memwr_v2")
_CLOCKED = (*_SYNCHRONOUS, "$adff", "$adffe", "$aldff", "$aldffe", "$dffsr", "$dffsre")


@dataclass(frozen=True, eq=False)
class Cell:
    type: str
    inputs: tuple[Bit, ...]
    outputs: tuple[Bit, ...]
    line: int | None
    data: Mapping[str, Any]

    @property
    def is_storage(self) -> bool:
        return bool(_STORAGE.search(self.type))

    @property
    def is_buffer(self) -> bool:
        return self.type in ("$_BUF_", "$buf")

    @property
    def is_latch(self) -> bool:
        return "dlatch" in self.type.lower()


@dataclass(frozen=True)
class Signal:
    name: str
    line: int | None


class Circuit:
    def __init__(self, text: str, top: str) -> None:
        self._module = json.loads(text)["modules"][top]
        self.cells = [_cell(c) for c in self._module["cells"].values() if c["connections"]]
        self.drivers: defaultdict[Bit, list[Cell]] = defaultdict(list)
        for cell in self.cells:
            for bit in cell.outputs:
                self.drivers[bit].append(cell)

    def port(self, name: str) -> list[Bit]:
        return list(self._module["ports"][name]["bits"])

    def ports(self, direction: str) -> list[str]:
        return [n for n, port in self._module["ports"].items() if port["direction"] == direction]

    @property
    def nets(self) -> Mapping[str, Any]:
        return dict(self._module["netnames"])

    def port_bits(self, direction: str) -> set[Bit]:
        ports = self._module["ports"].values()
        return {bit for port in ports if port["direction"] == direction for bit in port["bits"]}

    def ram_bits(self) -> list[int]:
        """The size of each memory that is written."""
        writers = (cell for cell in self.cells if "memwr" in cell.type)
        names = {cell.data["parameters"]["MEMID"].removeprefix("\\") for cell in writers}
        memories = self._module.get("memories", {})
        return [memories[name]["width"] * memories[name]["size"] for name in names]

    def compared_constants(self) -> set[int]:
        """The numbers that it compares something with."""
        return {
            int("".join(reversed(bits)), 2)
            for cell in self.cells
            if cell.type in ("$eq", "$ne", "$eqx", "$nex", "$lt", "$le", "$gt", "$ge")
            for bits in cell.data["connections"].values()
            if bits and set(bits) <= {"0", "1"}
        }

    def signal(self, bit: Bit) -> Signal | None:
        """The designer's name for a net: the one nearest the top, if it has several."""
        return min(self._names.get(bit, ()), key=lambda s: s.name.count("."), default=None)

    def conflicts(self) -> list[Bit]:
        """Nets with two drivers, where one is an `assign` or the clash can reach an output.

        Two always blocks that share a loop variable both drive it, and harm nothing.
        """
        live = self.port_bits("output")
        live.update(bit for cell in self.cells if not cell.outputs for bit in cell.inputs)
        pending, seen = list(live), set()
        while pending:
            for cell in self.drivers.get(pending.pop(), ()):
                if cell not in seen:
                    seen.add(cell)
                    pending += cell.inputs
                    live.update(cell.inputs)
        inputs = self.port_bits("input")
        nets = sorted(bit for bit in self.drivers if isinstance(bit, int))
        contested = [bit for bit in nets if len(self.drivers[bit]) + (bit in inputs) > 1]
        return [
            bit
            for bit in contested
            if self._shorted_to(bit) & live
            or any("continuous" in cell.data["attributes"] for cell in self.drivers[bit])
        ]

    def _shorted_to(self, bit: Bit) -> set[Bit]:
        """To Yosys an assignment joins two nets: it may read either, and shorts their sources."""
        joined, pending = {bit}, [bit]
        while pending:
            for cell in self.drivers.get(pending.pop(), ()):
                if cell.is_buffer and isinstance(source := cell.inputs[0], int):
                    pending += {source} - joined
                    joined.add(source)
        return joined

    def loop(self) -> list[Bit]:
        """The nets of one cycle through logic. Exact only where every cell is one bit wide."""
        graph: dict[Cell | Bit, list[Any]] = {}
        for cell in self.cells:
            if not cell.is_storage:
                graph[cell] = [bit for bit in cell.inputs if isinstance(bit, int)]
                for bit in cell.outputs:
                    graph.setdefault(bit, []).append(cell)
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            return [node for node in error.args[1][1:] if not isinstance(node, Cell)]
        return []

    def is_synchronous(self, clock: str | None) -> bool:
        """All state changes on the clock's rising edge alone, and the clock is never data."""
        return self.is_clocked_by([clock] if clock else [], _SYNCHRONOUS)

    def is_clocked_by(self, ports: Sequence[str], types: Collection[str] = _CLOCKED) -> bool:
        """All storage is of these types and takes a rising edge of a port, which is never data."""
        clocks = {bit for port in ports for bit in self.port(port)}
        buffers = (zip(c.inputs, c.outputs, strict=True) for c in self.cells if c.is_buffer)
        wires = [pair for buffer in buffers for pair in buffer]
        while copies := {copy for bit, copy in wires if bit in clocks} - clocks:
            clocks |= copies
        if clocks & self.port_bits("output"):
            return False
        for cell in self.cells:
            uses = sum(bit in clocks for bit in cell.inputs)
            if cell.is_storage:
                plain = cell.type in types
                rising = plain and int(cell.data["parameters"]["CLK_POLARITY"], 2) == 1
                if not (rising and cell.data["connections"]["CLK"][0] in clocks and uses == 1):
                    return False
            elif uses and not cell.is_buffer:
                return False
        return True

    @cached_property
    def _names(self) -> dict[Bit, list[Signal]]:
        names = defaultdict(list)
        for name, net in self._module["netnames"].items():
            if not net["hide_name"]:
                for bit in net["bits"]:
                    names[bit].append(Signal(name, _line(net)))
        return names


def _cell(data: Mapping[str, Any]) -> Cell:
    def bits(direction: str) -> tuple[Bit, ...]:
        pins = (pin for pin, way in data["port_directions"].items() if way == direction)
        return tuple(bit for pin in pins for bit in data["connections"][pin])

    return Cell(data["type"], bits("input"), bits("output"), _line(data), data)


def _line(data: Mapping[str, Any]) -> int | None:
    match = re.search(r"design\.v:([1-9]\d*)", data["attributes"].get("src", ""))
    return int(match[1]) if match else None
