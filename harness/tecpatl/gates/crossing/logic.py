"""A design as single flip-flops and the and-inverter graph between them, with its own names."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Any

from tecpatl.gates.circuit import Bit, Cell, Circuit
from tecpatl.gates.formal.graph import FALSE, TRUE, Builder, Graph
from tecpatl.gates.job import Job
from tecpatl.gates.slang.client import parse
from tecpatl.gates.yosys import Elaborated, Refusal, run_script
from tecpatl.tasks.interface import Interface
from tecpatl.tools.memo import cached_property

_FLIP_FLOPS = {"$_DFFSR_PPP_": True, "$_DFFSR_NPP_": False}
"""Whether each takes the rising edge."""


@dataclass(frozen=True)
class Node:
    """One bit of a port or of a register."""

    name: str
    clock: str | None
    """None for a flip-flop that takes anything but the rising edge of a clock port."""
    line: int | None = None


@dataclass(frozen=True)
class Logic:
    """The graph's latches are the flip-flops, each as if its asynchronous reset were synchronous.

    Its outputs are the design's, and then for each flip-flop whether that reset is active.
    """

    interface: Interface
    graph: Graph
    inputs: tuple[Node, ...]
    flops: tuple[Node, ...]
    outputs: tuple[Node, ...]

    @property
    def sources(self) -> tuple[Node, ...]:
        """What the logic reads, in the order of the graph's variables."""
        return self.inputs + self.flops

    def flop_at(self, literal: int) -> int | None:
        """The flip-flop of which this literal is the output or its inverse."""
        number = (literal >> 1) - 1 - len(self.inputs)
        return number if 0 <= number < len(self.flops) else None

    def read_by(self, literal: int) -> Iterator[int]:
        """The places in `sources` of all that the literal depends on."""
        mask = self._supports[literal >> 1]
        while mask:
            yield (lowest := mask & -mask).bit_length() - 1
            mask ^= lowest

    @cached_property
    def _supports(self) -> list[int]:
        masks = [0, *(1 << place for place in range(len(self.sources)))]
        for a, b in self.graph.gates:
            masks.append(masks[a >> 1] | masks[b >> 1])
        return masks


def read_logic(job: Job, design: Elaborated) -> Logic | Refusal:
    """The design has no real latch: what Yosys takes for one here is always open."""
    interface = job.task.interface
    result = run_script("crossing.ys.j2", {"elaborated.il": design.rtlil}, job.limits)
    if result.error:
        return Refusal(result.error, bool(result.exceeded), understood=False)
    circuit = Circuit(text := result.text("gates.json"), interface.module)
    flops = [cell for cell in circuit.cells if cell.type in _FLIP_FLOPS]
    inputs = [bit for name in interface.inputs for bit in circuit.port(name)]
    outputs = [bit for name in interface.outputs for bit in circuit.port(name)]
    try:
        graph = _graph(circuit, inputs, flops, outputs)
    except CycleError:
        return Refusal("its logic has a loop", exceeded=False, understood=False)
    except NotImplementedError as cell:
        return Refusal(f"it has a cell {cell}", exceeded=False, understood=False)

    names = _register_names(json.loads(text)["modules"][interface.module]["netnames"])
    clocks = {circuit.port(clock)[0]: clock for clock in interface.clocks}
    driven = parse(job.unit, interface.module, job.limits).driving_lines
    lines = job.unit.split("\n")

    def flop(cell: Cell) -> Node:
        name = names.get(_pin(cell, "Q"), "an unnamed register")
        clock = clocks.get(_pin(cell, "C")) if _FLIP_FLOPS[cell.type] else None
        block = cell.line or max(driven.get(name.partition("[")[0], ()), default=None)
        return Node(name, clock, block and _assigning_line(lines, block, name))

    def ports(widths: Mapping[str, int]) -> tuple[Node, ...]:
        return tuple(
            Node(name, interface.domain_of(name).clock, max(driven.get(name, ()), default=None))
            for name, width in widths.items()
            for _ in range(width)
        )

    return Logic(
        interface, graph, ports(interface.inputs), (*map(flop, flops),), ports(interface.outputs)
    )


def _pin(cell: Cell, name: str) -> Bit:
    bit: Bit = cell.data["connections"][name][0]
    return bit


def _graph(
    circuit: Circuit, inputs: Sequence[Bit], flops: Sequence[Cell], outputs: Sequence[Bit]
) -> Graph:
    builder = Builder(len(inputs), len(flops))
    sources = [*inputs, *(_pin(flop, "Q") for flop in flops)]
    literals: dict[Bit, int] = {"0": FALSE, "1": TRUE}
    literals |= {bit: 2 * variable for variable, bit in enumerate(sources, 1)}
    gates = {}
    for cell in circuit.cells:
        if cell.type in ("$_AND_", "$_NOT_") or cell.is_latch:
            gates[cell.outputs[0]] = cell
        elif cell.type not in _FLIP_FLOPS:
            raise NotImplementedError(cell.type)
    for bit in TopologicalSorter({bit: cell.inputs for bit, cell in gates.items()}).static_order():
        if (gate := gates.get(bit)) is None:
            literals.setdefault(bit, FALSE)
        elif gate.is_latch:
            literals[bit] = literals[_pin(gate, "D")]
        elif gate.type == "$_NOT_":
            literals[bit] = literals[gate.inputs[0]] ^ 1
        else:
            literals[bit] = builder.both(*(literals[operand] for operand in gate.inputs))
    following, forced = [], []
    for flop in flops:
        data, is_set, is_reset = (literals.get(_pin(flop, pin), FALSE) for pin in "DSR")
        following.append(builder.both(builder.any_of([data, is_set]), is_reset ^ 1))
        forced.append(builder.any_of([is_set, is_reset]))
    return builder.graph(following, [*(literals.get(bit, FALSE) for bit in outputs), *forced])


def _register_names(nets: Mapping[str, Any]) -> dict[Bit, str]:
    """For each net, the register's name, or else the name nearest the top."""
    names = {}
    shown = [name for name, net in nets.items() if not net["hide_name"]]
    for name in sorted(shown, key=lambda n: ("register" in nets[n]["attributes"], -n.count("."))):
        net = nets[name]
        bits = net["bits"][::-1] if net.get("upto") else net["bits"]
        for index, bit in enumerate(bits, net.get("offset", 0)):
            names[bit] = f"{name}[{index}]" if len(bits) > 1 else name
    return names


def _assigning_line(lines: Sequence[str], block: int, name: str) -> int:
    """Yosys knows only where the block begins. In it, the first that gives more than a constant."""
    own = re.escape(name.rpartition(".")[2].partition("[")[0])
    assignment = re.compile(rf"\b{own}\b(\[[^;]*?\]|[\w\s,}}])*<=(?!\s*[\d'][\w']*;)")
    for number, line in enumerate(lines[block - 1 :], block):
        if number > block and re.search(r"\b(always\w*|endmodule)\b", line):
            break
        if assignment.search(line):
            return number
    return block
