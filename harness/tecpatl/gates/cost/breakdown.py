"""Where a netlist's area and time go, in the designer's own names and lines.

ABC keeps no names. A cell is traced back by what it computes: on random inputs it agrees with
some node of the design, or else it is counted with a cell that reads it.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np

from tecpatl.errors import HarnessError
from tecpatl.gates.cost.library import INPUT, ONE, ZERO
from tecpatl.gates.cost.netlist import bits_of
from tecpatl.gates.cost.recipe import Built
from tecpatl.gates.result import PathStep, Share, TimedPath
from tecpatl.tasks.linking import Linked, code_of

SHOWN_SHARES = 8
SHOWN_PATHS = 3
_PATTERNS = 4096
_ALL = (1 << _PATTERNS) - 1


class Breakdown:
    def __init__(self, built: Built, unit: str, linked: Linked) -> None:
        self._netlist, self._timer = netlist, _ = built.netlist, built.timer
        self._unit, self._linked = unit, linked
        nodes = _matching_nodes(built)
        self._lines = {cell: built.structure.aig.lines[node] for cell, node in nodes.items()}
        for cell in reversed([*netlist.in_order(), *netlist.flip_flops]):
            for net in netlist.nets[cell]:
                self._lines[net] = self._lines.get(net) or self._lines.get(cell)
        for cell in netlist.in_order():
            before = (self._lines.get(net) for net in netlist.nets[cell] if netlist.types[net].area)
            self._lines[cell] = self._lines.get(cell) or next(filter(None, before), None)
        names = built.structure.names
        self._names = {cell: names[node] for cell, node in nodes.items() if node in names}
        self._names.update([*bits_of(netlist.inputs), *bits_of(netlist.outputs)])

    def by_line(self) -> tuple[Share, ...]:
        return _largest((self._place(cell), area) for cell, area in self._areas())

    def by_module(self) -> tuple[Share, ...]:
        """All the instances of a module count together."""
        owners, owner = {}, ""
        for number, line in enumerate(code_of(self._unit).split("\n"), 1):
            owners[number] = owner = [owner, *re.findall(r"\bmodule\s+([\w$]+)", line)][-1]
        lines = ((self._lines.get(cell) or 0, area) for cell, area in self._areas())
        return _largest((owners[line], area) for line, area in lines if line in owners)

    def by_register(self) -> tuple[Share, ...]:
        """A register's or an output's flip-flops, and an equal part of each cell that feeds it."""
        netlist = self._netlist
        ends = {
            cell: self._word(cell)
            for cell in [*netlist.flip_flops, *dict(bits_of(netlist.outputs))]
        }
        fed: defaultdict[int, set[str]] = defaultdict(set)
        for cell, word in ends.items():
            fed[netlist.nets[cell][-1]].add(word)
        for cell in reversed(netlist.in_order()):
            for net in () if cell in ends else netlist.nets[cell]:
                fed[net] |= fed[cell]
        fed.update((cell, {word}) for cell, word in ends.items())
        return _largest((w, area / len(fed[c])) for c, area in self._areas() for w in fed[c])

    def worst_paths(self) -> Iterator[TimedPath]:
        """The longest path to each of the few latest registers or outputs."""
        timer, shown = self._timer, set[str]()
        arcs = np.flatnonzero(timer.target == timer.end)
        times = timer.arrival[timer.origin[arcs]] + timer.delay[arcs]
        for at in np.argsort(-times, kind="stable"):
            end = int(timer.cell[arcs[at]])
            is_tied = self._netlist.types[timer.origin[arcs[at]] >> 1].family in (ZERO, ONE)
            if not is_tied and self._word(end) not in shown and len(shown) < SHOWN_PATHS:
                shown.add(self._word(end))
                first, *others = timer.path_to(arcs[at])
                groups = [
                    [first],
                    *(list(g) for _, g in groupby(others, lambda n: self._place(n >> 1))),
                ]
                steps = tuple(map(self._step, groups))
                yield TimedPath(
                    round(float(times[at]), 3), self._name(first >> 1), self._name(end), steps
                )

    def _step(self, nodes: list[int]) -> PathStep:
        cells = [node >> 1 for node in nodes]
        named = [self._names[cell] for cell in cells if cell in self._names]
        return PathStep(
            round(float(self._timer.arrival[nodes[-1]]), 3),
            tuple(self._netlist.types[cell].name for cell in cells),
            max(int(np.count_nonzero(self._timer.pin_net == cell)) for cell in cells),
            self._place(cells[-1]),
            named[-1] if named else None,
        )

    def _areas(self) -> Iterator[tuple[int, float]]:
        return ((number, cell.area) for number, cell in enumerate(self._netlist.types) if cell.area)

    def _name(self, cell: int) -> str:
        return self._names.get(cell, "an unnamed register")

    def _word(self, cell: int) -> str:
        return re.sub(r"(\[-?\d+\])+$", "", self._name(cell))

    def _place(self, cell: int) -> str:
        if self._netlist.types[cell].family == INPUT:
            return "input"
        if not (line := self._lines.get(cell)):
            return "elsewhere"
        place = self._linked.place(line)
        return "a given module" if not place else str(place) if place.file else f"line {line}"


def _largest(parts: Iterable[tuple[str, float]]) -> tuple[Share, ...]:
    areas: defaultdict[str, float] = defaultdict(float)
    for name, area in parts:
        areas[name] += area
    shares = (Share(name, round(area, 1)) for name, area in areas.items())
    return tuple(sorted(shares, key=lambda share: (-share.area_um2, share.name))[:SHOWN_SHARES])


def _matching_nodes(built: Built) -> dict[int, int]:
    """For each cell that has one: the design's node that it equals, perhaps inverted."""
    structure, netlist, chance = built.structure, built.netlist, random.Random(0)
    nodes = dict(enumerate(structure.sources, 1))
    of_cell, of_node = [0] * len(netlist.types), {0: 0}
    for cell, node in nodes.items():
        of_cell[cell] = of_node[node] = chance.getrandbits(_PATTERNS)
    netlist.simulator()(of_cell)

    def read(literal: int) -> int:
        return of_node[literal >> 1] ^ (_ALL if literal & 1 else 0)

    by_value: dict[int, int] = {}
    for node in structure.aig.cone(structure.ends):
        if operands := structure.aig.operands[node]:
            of_node[node] = read(operands[0]) & read(operands[1])
        # A node that is almost never 1 would match any other such node.
        if 2 < of_node[node].bit_count() < _PATTERNS - 2:
            by_value.setdefault(min(of_node[node], of_node[node] ^ _ALL), node)
    ends = [*dict(bits_of(netlist.outputs)), *netlist.flip_flops]
    if [of_cell[netlist.nets[cell][-1]] & _ALL for cell in ends] != [*map(read, structure.ends)]:
        raise HarnessError("ABC's netlist does not compute what the design does.")
    values = (min(value & _ALL, ~value & _ALL) for value in of_cell)
    matched = {cell: by_value[value] for cell, value in enumerate(values) if value in by_value}
    last = {netlist.nets[cell][-1]: x >> 1 for cell, x in zip(ends, structure.ends, strict=True)}
    return matched | last | nodes
