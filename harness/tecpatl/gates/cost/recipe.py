"""From a design's logic to the cheapest netlist that a fixed list of attempts finds.

No clock and no thread steers anything here. Any change to the results needs a new `RECIPE`.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from math import inf
from typing import NamedTuple

from tecpatl.errors import HarnessError
from tecpatl.gates.cost.library import families
from tecpatl.gates.cost.logic import Logic
from tecpatl.gates.cost.mapper import Script, map_cells
from tecpatl.gates.cost.netlist import Netlist
from tecpatl.gates.cost.sizing import Sizer
from tecpatl.gates.cost.structure import Builder, Structure
from tecpatl.gates.cost.timer import Timer
from tecpatl.tasks.challenge import RECIPE, Challenge
from tecpatl.tools.eda import tool_versions
from tecpatl.tools.limits import Limits

YOSYS = "0.69"

Attempt = tuple[float, Script]
"""A stretch for `Builder.within`, and what ABC does."""

# The most useful come first.
_FAST: tuple[Attempt, ...] = (
    (1.0, ("choices", 10)),
    (1.0, ("keep", 8)),
    (1.25, ("choices", 5)),
    (1.0, ("balance", 12)),
    (1.0, ("resubstitute", 12)),
    (1.0, ("rewrite", 12)),
    (1.0, ("twice", 12)),
    (1.0, ("dont_cares", 12)),
    (1.0, ("choices", 0)),
    (1.25, ("twice", 16)),
)
_SMALL: tuple[Attempt, ...] = (
    (inf, ("shrink", None)),
    (inf, ("keep", None)),
    (1.6, ("choices", 25)),
    (inf, ("choices", 1000)),
)
_ORDERS = 7
"""Where effort is left, the two best attempts are repeated with the gates in other orders."""
_EFFORT = 22_000
"""A design gets one attempt for each time that its two-input gates fit in this many."""
_OVERHEAD = 400
"""The work that an attempt takes whatever its size, in gates."""
_FINALISTS = 3
_TOO_MANY_TO_RESTRUCTURE = 15_000


def require_tools() -> None:
    families()
    if (version := tool_versions()["yosys"]).rstrip("+") != YOSYS:
        raise HarnessError(
            f"The recipe {RECIPE} needs the pinned Yosys {YOSYS}, and this is {version}. "
            "Another would give other costs."
        )


@dataclass(frozen=True)
class Built:
    structure: Structure
    timer: Timer
    """Its slews have settled."""

    @cached_property
    def netlist(self) -> Netlist:
        return self.timer.netlist

    @property
    def area(self) -> float:
        return round(self.netlist.area, 1)

    @property
    def period(self) -> float:
        return round(self.timer.period, 4)


class _Entry(NamedTuple):
    attempt: Attempt
    structure: Structure
    sizer: Sizer


class Recipe:
    """`shuffle` orders the gates another way, as a harmless rewrite may. A score uses 0."""

    def __init__(self, logic: Logic, goal: Challenge, shuffle: int = 0) -> None:
        self._logic, self._goal, self._shuffle = logic, goal, shuffle
        self._builders: dict[int, Builder] = {}
        self._structures: dict[tuple[int, float], Structure] = {}
        first = self._structure(0, 1.0)
        self.gates = sum(bool(first.aig.operands[node]) for node in first.aig.cone(first.ends))
        self.digest = hashlib.sha256(first.aiger).hexdigest()
        """Of the design's structure. Names, comments and the order of statements are not in it."""

    def build(self, limits: Limits) -> Built:
        """Every attempt is sized roughly, and the best few in full."""
        allowed = max(1, _EFFORT // (self.gates + _OVERHEAD))
        entries = self._try(0, self._attempts(allowed), limits)
        best = [entry.attempt for entry in sorted(entries, key=_rank)[:2]]
        for order in range(1, _ORDERS):
            entries += self._try(order, best[: allowed - len(entries)], limits)
        finalists = []
        for _, structure, sizer in sorted(entries, key=_rank)[: min(_FINALISTS, allowed // 2 or 1)]:
            sizer.improve(rounds=4 if allowed > 1 else 2, steps=9)
            timer = Timer(sizer.best)
            timer.update()
            finalists.append(Built(structure, timer))
        return min(finalists, key=lambda built: self._goal.rank(built.area, built.period))

    def _attempts(self, allowed: int) -> list[Attempt]:
        """Only a limit on the area, or a cost without the period, makes a slow netlist best."""
        if self.gates > _TOO_MANY_TO_RESTRUCTURE:
            return [_FAST[1]]
        listed = _FAST
        if "period" not in self._goal.cost or "area" in self._goal.limits:
            listed = (*chain(*zip(_FAST, _SMALL, strict=False)), *_FAST[len(_SMALL) :])
        distinct: dict[tuple[bytes, Script], Attempt] = {}
        for stretch, script in listed:
            if len(distinct) < allowed:
                distinct.setdefault((self._structure(0, stretch).aiger, script), (stretch, script))
        return list(distinct.values())

    def _try(self, order: int, attempts: Sequence[Attempt], limits: Limits) -> list[_Entry]:
        entries = []
        for stretch in dict.fromkeys(stretch for stretch, _ in attempts):
            structure = self._structure(order, stretch)
            scripts = [script for each, script in attempts if each == stretch]
            for script, netlist in zip(scripts, map_cells(structure, scripts, limits), strict=True):
                sizer = Sizer(netlist, self._goal)
                sizer.improve(rounds=2, steps=4)
                entries.append(_Entry((stretch, script), structure, sizer))
        return entries

    def _structure(self, order: int, stretch: float) -> Structure:
        if order not in self._builders:
            self._builders[order] = Builder(self._logic, self._shuffle * _ORDERS + order)
        if (order, stretch) not in self._structures:
            self._structures[order, stretch] = self._builders[order].within(stretch)
        return self._structures[order, stretch]


def _rank(entry: _Entry) -> tuple[float, float]:
    return entry.sizer.rank
