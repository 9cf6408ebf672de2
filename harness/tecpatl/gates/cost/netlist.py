"""A design in standard cells. A net has the number of the cell that drives it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from graphlib import TopologicalSorter
from itertools import chain
from math import fsum

from tecpatl.gates.cells.liberty import LIBRARY
from tecpatl.gates.cost.library import FLIP_FLOP, ONE, PORT_DRIVER, ZERO, CellType
from tecpatl.tasks import challenge
from tecpatl.templating import render

CLOCK_NET = 0


@dataclass(frozen=True)
class Netlist:
    types: Sequence[CellType]
    nets: Sequence[Sequence[int]]
    """At the pins of each cell. A flip-flop's are the clock and then its data."""
    inputs: Mapping[str, Sequence[int]]
    outputs: Mapping[str, Sequence[int]]
    """For each port, the cell that stands for each of its bits."""

    @property
    def area(self) -> float:
        return fsum(cell.area for cell in self.types)

    @property
    def flip_flops(self) -> list[int]:
        return [number for number, cell in enumerate(self.types) if cell.family == FLIP_FLOP]

    def in_order(self) -> list[int]:
        """Each cell after those that it reads within a cycle."""
        graph = dict(enumerate(self.nets)) | dict.fromkeys(self.flip_flops, (CLOCK_NET,))
        return list(TopologicalSorter(graph).static_order())

    def simulator(self) -> Callable[[list[int]], None]:
        """It fills in the value of every net from those of the inputs and the flip-flops.

        Each bit of a value belongs to a simulation of its own.
        """
        lines = ["def settle(v):", "pass"]
        for number in self.in_order():
            if (cell := self.types[number]).function:
                lines.append(f"v[{number}] = {_formula(cell).format(*self.nets[number])}")
        # Straight code is several times faster than a loop. Its text is the pinned library's.
        scope: dict[str, Callable[[list[int]], None]] = {}
        exec("\n ".join(lines), scope)
        return scope["settle"]

    def to_verilog(self, module: str, clock: str | None) -> str:
        net = self._net_names(clock).__getitem__

        def instance(number: int, cell: CellType) -> tuple[str, int, dict[str, str]]:
            if cell.family in (ZERO, ONE):
                return f"{LIBRARY}__conb_1", number, {cell.output: net(number)}
            pins = dict(zip(cell.pins, map(net, self.nets[number]), strict=True))
            return f"{LIBRARY}__{cell.name}", number, pins | {cell.output: net(number)}

        return render(
            "tecpatl.gates",
            "cost/netlist.v.j2",
            module=module,
            inputs=({clock: [CLOCK_NET]} if clock else {}) | dict(self.inputs),
            outputs=self.outputs,
            instances=[instance(n, cell) for n, cell in enumerate(self.types) if cell.output],
            assigned={name: net(self.nets[n][0]) for n, name in bits_of(self.outputs)},
        )

    def to_sdc(self, clock: str | None, period: float) -> str:
        names, pins = self._net_names(clock), Counter(chain(*self.nets))
        return render(
            "tecpatl.gates",
            "cost/constraints.sdc.j2",
            clock=clock,
            period=period,
            rules=challenge,
            inputs=self.inputs,
            driver=f"{LIBRARY}__{PORT_DRIVER}",
            fanouts={names[net]: count for net, count in pins.items() if net != CLOCK_NET},
        )

    def _net_names(self, clock: str | None) -> dict[int, str]:
        names = {number: f"_n{number}_" for number in range(len(self.types))}
        return names | {CLOCK_NET: clock or ""} | dict(bits_of(self.inputs))


def bits_of(ports: Mapping[str, Sequence[int]]) -> Iterator[tuple[int, str]]:
    for name, cells in ports.items():
        for place, cell in enumerate(cells):
            yield cell, f"{name}[{place}]" if len(cells) > 1 else name


@cache
def _formula(cell: CellType) -> str:
    """Its function, with a place for the number of the net at each pin."""
    return re.sub(r"[A-Z]\w*", lambda pin: f"v[{{{cell.pins.index(pin[0])}}}]", cell.function)
