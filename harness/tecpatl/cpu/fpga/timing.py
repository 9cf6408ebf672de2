"""The longest path from register to register in a routed design.

nextpnr's own Fmax for Gowin parts drops each path through a small LUT, a LUT-RAM's read port or a
multiplier. This takes its delays, fills in those that it lacks, and refuses any other gap.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import groupby, pairwise

from tecpatl.cpu.fpga.sdf import Cell, Delays, Pin
from tecpatl.errors import HarnessError

_LUT_PS = {"I0": 549, "I1": 569, "I2": 462, "I3": 370}
"""As nextpnr has them for LUT4. It gives none for the LUTs that its packer adds."""
MULTIPLIER_PS = {"MULT9X9": 3000, "MULT18X18": 4000, "MULT36X36": 7000}
"""From any input to any output. These are our own estimates: the open database has none."""

_CONSTANTS = ("GOWIN_GND", "GOWIN_VCC")
_BLOCK_RAMS = ("SP", "SDP", "DP")
_CLOCK = re.compile("CLK[AB]?")
_INSIDE = ""
"""The port of a node in the middle of a cell, which spares an arc for each pair of its pins."""


class LoopError(Exception):
    """Some logic depends on itself, so no path is the longest."""


@dataclass(frozen=True)
class Step:
    cell_type: str
    cells: int
    """How many of that type in a row."""
    near: str
    """The signal that synthesis named the last of them after."""
    arrival_ns: float


@dataclass(frozen=True)
class CriticalPath:
    period_ns: float
    steps: tuple[Step, ...]
    cells: tuple[str, ...]
    wires_ns: float
    """The part of the period that lies between cells."""

    @property
    def fmax_mhz(self) -> float:
        return round(1000 / self.period_ns, 2)


def critical_path(delays: Delays, multiplier_scale: float = 1) -> CriticalPath:
    return next(slowest_paths(delays, multiplier_scale))


def slowest_paths(delays: Delays, multiplier_scale: float = 1) -> Iterator[CriticalPath]:
    """The longest into each pin of a register, worst first. The scale is for MULTIPLIER_PS."""
    cells = delays.cells
    fan_in: defaultdict[Pin, dict[Pin, float]] = defaultdict(dict)
    inputs, outputs = defaultdict(set), defaultdict(set)
    for (source, sink), delay in delays.wires.items():
        if cells[source[0]].type not in _CONSTANTS and not _CLOCK.fullmatch(sink[1]):
            fan_in[sink][source] = delay
            inputs[sink[0]].add(sink[1])
            outputs[source[0]].add(source[1])

    arrival: dict[Pin, float] = {}
    for name, cell in cells.items():
        for source_port, port, delay in _arcs(cell, inputs[name], outputs[name]):
            if cell.type in MULTIPLIER_PS:
                fan_in[name, port][name, source_port] = delay * multiplier_scale
            elif _CLOCK.fullmatch(source_port):
                arrival[name, port] = max(delay, arrival.get((name, port), 0))
            else:
                fan_in[name, port][name, source_port] = delay

    before: dict[Pin, Pin] = {}
    for pin in _in_order(fan_in):
        for source, delay in fan_in.get(pin, {}).items():
            if source in arrival and arrival[source] + delay > arrival.get(pin, -1):
                arrival[pin], before[pin] = arrival[source] + delay, source
    ends = {
        (name, port): arrival[name, port] + setup
        for name, cell in cells.items()
        for port, setup in _setups(cell, inputs[name]).items()
        if (name, port) in arrival
    }
    if not ends:
        raise HarnessError("The routed design has no path from a register to a register.")
    for end in sorted(ends, key=lambda pin: (ends[pin], pin), reverse=True):
        path = [end]
        while path[0] in before:
            path.insert(0, before[path[0]])
        yield CriticalPath(
            ends[end] / 1000,
            tuple(_steps(path, cells, arrival)),
            tuple(name for name, _ in groupby(pin[0] for pin in path)),
            sum(delays.wires.get(wire, 0) for wire in pairwise(path)) / 1000,
        )


def _arcs(cell: Cell, inputs: set[str], outputs: set[str]) -> list[tuple[str, str, float]]:
    arcs = [(source, sink, delay) for (source, sink), delay in cell.arcs.items()]
    if cell.type == "LUT4" and not arcs:
        arcs = [(port, "F", _LUT_PS[port]) for port in inputs]
    elif cell.type in MULTIPLIER_PS:
        arcs = [(port, _INSIDE, MULTIPLIER_PS[cell.type]) for port in inputs]
        arcs += [(_INSIDE, port, 0) for port in outputs]
    elif cell.type in _BLOCK_RAMS and arcs:
        # Of a dual-port RAM, nextpnr times the first port alone.
        arcs += [("CLK", port, max(cell.arcs.values())) for port in outputs]
    # A pad is the edge of the design. A carry chain ends in a cell that drives nothing.
    if cell.type not in ("IBUF", "OBUF", "BUFG") and (outputs or cell.type != "ALU"):
        timed = {port for arc in arcs for port in arc[:2]} | _setups(cell, inputs).keys()
        is_constant = cell.type in ("LUT4", "ALU") and not inputs
        if (untimed := (inputs | outputs) - timed) and not is_constant:
            raise HarnessError(f"There is no delay for the port {min(untimed)} of a {cell.type}.")
    return arcs


def _setups(cell: Cell, inputs: set[str]) -> dict[str, float]:
    """Where nextpnr gives a RAM's input none, it gets the longest of that RAM's others."""
    if cell.setups and cell.type in ("RAM16SDP4", *_BLOCK_RAMS):
        clocked = inputs - {source for source, _ in cell.arcs}
        return dict.fromkeys(clocked, max(cell.setups.values())) | cell.setups
    return cell.setups


def _in_order(fan_in: dict[Pin, dict[Pin, float]]) -> list[Pin]:
    try:
        return list(TopologicalSorter(fan_in).static_order())
    except CycleError as error:
        raise LoopError(_signal(error.args[1][0][0])) from None


def _steps(path: list[Pin], cells: dict[str, Cell], arrival: dict[Pin, float]) -> Iterator[Step]:
    leaving = [[*pins][-1] for _, pins in groupby(path, lambda pin: pin[0])]
    for kind, run in groupby(leaving, lambda pin: cells[pin[0]].type):
        *others, last = run
        yield Step(kind, len(others) + 1, _signal(last[0]), round(arrival[last] / 1000, 2))


def _signal(cell_name: str) -> str:
    return re.split(r"_(?:DFF|LUT|ALU|RAM16|MULT|passthrough)", cell_name)[0].removeprefix("core.")
