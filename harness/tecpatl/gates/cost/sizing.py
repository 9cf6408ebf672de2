"""Size cells and buffer nets, for the challenge's own cost.

This is Lagrangian relaxation. Each arc has a weight, which grows while the arc is critical. A
nanosecond has a price in area. Each cell then takes the size that is cheapest at those prices.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from tecpatl.gates.cost.library import BUFFER, CellType, arrays, families
from tecpatl.gates.cost.netlist import CLOCK_NET, Netlist
from tecpatl.gates.cost.timer import WIRE_LOAD, Floats, Timer, look_up, total
from tecpatl.tasks.challenge import MAX_FANOUT, Challenge

_LEAST_SHARE = 1e-4
"""An arc that becomes critical must be able to win its weight back."""
_TURNS = 3
"""Neighbours that all changed at once would swing to and fro, so cells take turns."""
_BUFFER_DOUBT = 0.7
"""A buffer is never taken out again, so its promised gain is discounted."""


class Sizer:
    def __init__(self, netlist: Netlist, goal: Challenge) -> None:
        self._goal, self._steps = goal, 0
        self._urgency = (1.0 if "area" in goal.cost else 4.0) if "period" in goal.cost else 0.5
        """How many percent of area one percent of period is worth."""
        self._timer = Timer(netlist)
        self._shares = np.ones(len(self._timer.cell))
        self._rewire(self._limit_fanout())
        self.best, self.rank = self._timer.netlist, (np.inf, np.inf)
        self._keep_if_best()

    def improve(self, rounds: int, steps: int) -> None:
        for _ in range(rounds):
            self._weigh()
            self._rewire(self._buffer())
            for _ in range(steps):
                self._weigh()
                self._choose_sizes()
                self._timer.update(rounds=2)
                self._steer()
                self._keep_if_best()

    def _keep_if_best(self) -> None:
        """A netlist on the edge of a limit is timed exactly, or it might break it in the end."""
        timer, goal = self._timer, self._goal
        if "period" in goal.limits and goal.rank(self._area, timer.period) < self.rank:
            timer.update()
        if (rank := goal.rank(self._area, timer.period)) < self.rank:
            self.best, self.rank = timer.netlist, rank

    @property
    def _area(self) -> float:
        return float(np.cumsum(arrays().area[self._timer.types])[-1])

    def _steer(self) -> None:
        """Time grows dearer while the period is over its limit, and cheaper while the area is."""
        goal = self._goal
        if self._timer.period > goal.limits.get("period", np.inf):
            self._urgency = min(self._urgency * 1.5, 1000)
        elif self._area > goal.limits.get("area", np.inf) or "period" not in goal.cost:
            self._urgency /= 1.3
        elif "area" not in goal.cost:
            self._urgency *= 1.1
        else:
            self._urgency = (3 * self._urgency + 1) / 4

    def _weigh(self) -> None:
        timer = self._timer
        early = timer.arrival[timer.target] - timer.arrival[timer.origin] - timer.delay
        closeness = 1 / (1 + early / timer.period)
        shares = self._shares * closeness * closeness
        self._shares = (
            shares / total(timer.target, shares, timer.nodes)[timer.target] + _LEAST_SHARE
        )
        self._weight = timer.flow(self._shares) * (self._urgency * self._area / timer.period)
        slew_price = total(timer.origin, self._weight * timer.arcs.by_slew[0], timer.nodes)
        self._slew_weight = slew_price[timer.target] * self._shares
        self._load_price = total(
            timer.target, self._priced(timer.arcs.by_load, slice(None)), timer.nodes
        )

    def _priced(self, delay_and_slew: Floats, arcs: slice | np.ndarray) -> Floats:
        delay, slew = delay_and_slew
        price: Floats = delay * self._weight[arcs] + slew * self._slew_weight[arcs]
        return price

    def _choose_sizes(self) -> None:
        library, timer = arrays(), self._timer
        self._steps += 1
        count = len(timer.types)
        has_turn = (np.arange(count) * 40503 >> 4) % _TURNS == self._steps % _TURNS
        size = timer.types - library.weakest[timer.types]
        pin_price = self._load_price[2 * timer.pin_net[:, None] + np.arange(2)]
        prices = []
        for step in (0, -1, 1):
            may = has_turn & (size + step >= 0) & (size + step < library.sizes[timer.types])
            types = timer.types + step * may
            arcs = np.flatnonzero(may[timer.cell])
            tables = library.first_arc[types[timer.cell[arcs]]] + timer.slot[arcs]
            found = look_up(tables, timer.slew[timer.origin[arcs]], timer.load[timer.target[arcs]])
            loads = (
                library.capacitance[library.first_pin[types[timer.pin_cell]] + timer.pin_slot]
                * pin_price
            )
            price = library.area[types] + total(
                timer.cell[arcs], self._priced(found.value, arcs), count
            )
            price += total(timer.pin_cell, loads[:, 0] + loads[:, 1], count)
            prices.append(np.where(may, price, np.inf))
        timer.types = timer.types + np.array([0, -1, 1])[np.argmin(prices, axis=0)]

    def _readers(self) -> tuple[dict[int, list[int]], list[float]]:
        """The pins on each net, those with the most slack first; and each pin's slack."""
        timer = self._timer
        slack = np.full(len(timer.pin_net), np.inf)
        np.minimum.at(slack, timer.pin, timer.slack())
        readers = defaultdict(list)
        order = np.argsort(-slack, kind="stable")
        for pin, net in zip(order.tolist(), timer.pin_net[order].tolist(), strict=True):
            if net != CLOCK_NET:
                readers[net].append(pin)
        return readers, slack.tolist()

    def _limit_fanout(self) -> Netlist:
        wiring = _Wiring(self._timer)
        for net, pins in self._readers()[0].items():
            while len(pins) > MAX_FANOUT:
                # Even groups, and no more of them than the limit calls for.
                groups = -(-(len(pins) - MAX_FANOUT) // (MAX_FANOUT - 1))
                size = min(MAX_FANOUT, len(pins) // groups)
                pins = [*pins[size:], wiring.insert(families()[BUFFER][1], net, pins[:size])]
        return wiring.netlist

    def _buffer(self) -> Netlist:
        """Put the pins that can wait behind a buffer, where the time won is worth its area."""
        timer, wiring = self._timer, _Wiring(self._timer)
        readers, slack = self._readers()
        weight = total(timer.origin >> 1, self._weight, len(timer.types)).tolist()
        price = (self._load_price[0:-1:2] + self._load_price[1::2]).tolist()
        loads = timer.pin_load[:, 0].tolist()
        buffers = [(cell, *_linear(cell)) for cell in families()[BUFFER][:4]]
        for net, pins in readers.items():
            if price[net] * timer.load[2 * net] < 2 * buffers[0][0].area:
                continue
            resistance, worst = price[net] / weight[net], slack[pins[-1]]
            moved, best = 0.0, (0.0, 0, buffers[0][0])
            for count, pin in enumerate(pins, 1):
                moved += loads[pin]
                for cell, pin_load, delay, by_load in buffers:
                    held_up = max(0.0, delay + by_load * moved - (slack[pin] - worst))
                    won = resistance * (moved - pin_load) - held_up
                    if (gain := _BUFFER_DOUBT * weight[net] * won - cell.area) > best[0]:
                        best = (gain, count, cell)
            if best[1]:
                wiring.insert(best[2], net, pins[: best[1]])
        return wiring.netlist

    def _rewire(self, netlist: Netlist) -> None:
        """Buffers are only added, at the end, so the arcs that were there keep their shares."""
        if len(netlist.types) == len(self._timer.types):
            return
        old, new = self._timer, Timer(netlist)
        shares = np.ones(len(new.cell))
        shares[np.lexsort((new.slot, new.cell))[: len(old.cell)]] = self._shares[
            np.lexsort((old.slot, old.cell))
        ]
        self._timer, self._shares = new, shares


class _Wiring:
    def __init__(self, timer: Timer) -> None:
        before = timer.netlist
        self._types, self._nets = list(before.types), [list(nets) for nets in before.nets]
        self._pins = list(zip(timer.pin_cell.tolist(), timer.pin_slot.tolist(), strict=True))
        self.netlist = replace(before, types=self._types, nets=self._nets)

    def insert(self, buffer: CellType, net: int, pins: list[int]) -> int:
        """Returns the buffer's own pin."""
        for cell, slot in map(self._pins.__getitem__, pins):
            self._nets[cell][slot] = len(self._types)
        self._pins.append((len(self._types), 0))
        self._types.append(buffer)
        self._nets.append([net])
        return len(self._pins) - 1


def _linear(buffer: CellType) -> tuple[float, float, float]:
    """Its pin's load, its delay with no load, and the delay that each pF adds, slew included."""

    def felt(load: float) -> float:
        rise, fall = (arc.felt(0.1, load) for arc in buffer.arcs)
        return (rise + fall) / 2

    by_load = (felt(0.05) - felt(0.01)) / 0.04
    return buffer.capacitances[0][0] + WIRE_LOAD, felt(0.01) - 0.01 * by_load, by_load
