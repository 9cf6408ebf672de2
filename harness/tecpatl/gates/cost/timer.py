"""Static timing from the liberty file's tables of delay and slew, for all arcs at once.

A node is a net's rise (2n) or fall (2n + 1). One more node ends every path, after the setup time
or the output's delay, so its arrival time is the clock period. Only +, -, *, / and comparisons
are used, in a fixed order: those give the same bits on every processor.
"""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tecpatl.gates.cost.library import FLIP_FLOP, arrays
from tecpatl.gates.cost.netlist import CLOCK_NET, Netlist
from tecpatl.tasks.challenge import CLOCK_SLEW_NS, WIRE_LOAD_FF

Floats = NDArray[np.float64]
Numbers = NDArray[np.int64]

WIRE_LOAD = WIRE_LOAD_FF / 1000
_SETTLED = 1e-7


class Lookup(NamedTuple):
    """Each has a row for delay and a row for the output's slew."""

    value: Floats
    by_slew: Floats
    by_load: Floats


def look_up(tables: Numbers, slew: Floats, load: Floats) -> Lookup:
    library = arrays()
    rows, columns = library.shape
    row = (library.slew_steps.take(tables, axis=1) < slew).sum(axis=0)
    column = (library.load_steps.take(tables, axis=1) < load).sum(axis=0)
    patches = library.patches.take((tables * rows + row) * columns + column, axis=0)
    base, by_slew, by_load, cross = np.ascontiguousarray(patches.T).reshape(4, 2, -1)
    slope = by_slew + cross * load
    return Lookup(base + slope * slew + by_load * load, slope, by_load + cross * slew)


def total(groups: Numbers, values: Floats, count: int) -> Floats:
    return np.bincount(groups, values, count).astype(np.float64, copy=False)


class Timer:
    """The wiring is fixed. `types` may change within each family, followed by `update`."""

    def __init__(self, netlist: Netlist) -> None:
        library, self._netlist = arrays(), netlist
        self.types = np.array([library.number[cell] for cell in netlist.types])
        self.end = 2 * len(self.types)
        self.nodes = self.end + 1
        self.pin_cell, self.pin_slot = _spread(np.diff(library.first_pin)[self.types])
        self.pin_net = np.array([net for nets in netlist.nets for net in nets])
        first_pin = np.searchsorted(self.pin_cell, np.arange(len(self.types)))

        cell, slot = _spread(np.diff(library.first_arc)[self.types])
        tables = library.first_arc[self.types[cell]] + slot
        pin, to_edge = first_pin[cell] + library.arc_pin[tables], library.arc_to_edge[tables]
        target = np.where(to_edge < 0, self.end, 2 * cell + to_edge)
        depth = np.append(np.repeat(_depths(netlist), 2), len(self.types))[target]
        order = np.lexsort((target, depth))
        self.cell, self.slot, self.pin, self.target = (a[order] for a in (cell, slot, pin, target))
        self.origin = (2 * self.pin_net[pin] + library.arc_edge[tables])[order]
        """`cell`, `slot`, `pin`, `origin` and `target` describe the arcs, the earliest first."""
        self._firsts = np.flatnonzero(np.diff(self.target, prepend=-1))
        self._levels = []
        for start, stop in pairwise(
            [*np.flatnonzero(np.diff(depth[order], prepend=-1)), len(order)]
        ):
            firsts = self._firsts[slice(*np.searchsorted(self._firsts, [start, stop]))]
            self._levels.append((slice(start, stop), firsts - start, self.target[firsts]))

        self.slew = np.full(self.nodes, CLOCK_SLEW_NS)
        self.arrival = np.zeros(self.nodes)
        self.update(rounds=3)

    @property
    def period(self) -> float:
        return float(self.arrival[self.end])

    @property
    def netlist(self) -> Netlist:
        return replace(self._netlist, types=[arrays().types[number] for number in self.types])

    def update(self, rounds: int | None = None) -> None:
        """Each round carries the slews one cell further. With no limit, they settle."""
        library = arrays()
        self.pin_load = library.capacitance[
            library.first_pin[self.types[self.pin_cell]] + self.pin_slot
        ]
        self.pin_load += WIRE_LOAD
        nodes = 2 * self.pin_net[:, None] + np.arange(2)
        self.load = total(nodes.ravel(), self.pin_load.ravel(), self.nodes)
        tables = library.first_arc[self.types[self.cell]] + self.slot
        driven = self.target[self._firsts]
        for _ in range(rounds or len(self._levels) + 1):
            self.arcs = look_up(tables, self.slew[self.origin], self.load[self.target])
            before, self.slew[driven] = (
                self.slew[driven],
                np.maximum.reduceat(self.arcs.value[1], self._firsts),
            )
            if np.abs(self.slew[driven] - before).max() < _SETTLED:
                break
        self.delay = self.arcs.value[0]
        for arcs, firsts, targets in self._levels:
            through = self.arrival[self.origin[arcs]] + self.delay[arcs]
            self.arrival[targets] = np.maximum.reduceat(through, firsts)

    def slack(self) -> Floats:
        """Of the longest path through each arc."""
        required = np.full(self.nodes, self.period)
        for arcs, _, _ in reversed(self._levels):
            np.minimum.at(
                required, self.origin[arcs], required[self.target[arcs]] - self.delay[arcs]
            )
        slack: Floats = required[self.target] - self.delay - self.arrival[self.origin]
        return slack

    def flow(self, shares: Floats) -> Floats:
        """One unit runs back from the end, and each node divides its part among its arcs."""
        through, flow = np.zeros(self.nodes), np.zeros(len(shares))
        through[self.end] = 1
        for arcs, _, _ in reversed(self._levels):
            flow[arcs] = through[self.target[arcs]] * shares[arcs]
            np.add.at(through, self.origin[arcs], flow[arcs])
        return flow

    def path_to(self, arc: int) -> list[int]:
        """The nodes of the longest path that ends with this arc."""
        path = [int(self.origin[arc])]
        while True:
            into = np.flatnonzero(self.target == path[-1])
            origin = self.origin[
                into[np.argmax(self.arrival[self.origin[into]] + self.delay[into])]
            ]
            if origin >> 1 == CLOCK_NET:
                return path[::-1]
            path.append(int(origin))


def _spread(counts: Numbers) -> tuple[Numbers, Numbers]:
    """For so many items of each owner: each item's owner, and its place among the owner's."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]


def _depths(netlist: Netlist) -> list[int]:
    depths = [0] * len(netlist.types)
    for cell in netlist.in_order():
        nets = [CLOCK_NET] if netlist.types[cell].family == FLIP_FLOP else netlist.nets[cell]
        depths[cell] = 1 + max((depths[net] for net in nets), default=0)
    return depths
