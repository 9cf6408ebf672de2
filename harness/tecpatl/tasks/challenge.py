"""The kind of task that leaves the architecture free, and scores a right design by its cost."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import prod
from pathlib import Path
from typing import Any

from tecpatl.tasks.files import field_error
from tecpatl.tasks.native import Native

RECIPE = "sky130-1"
"""Names the way that a cost is measured. Any change that can move a cost needs a new name."""

# The conditions of the recipe that a designer is told.
INPUT_DELAY_NS = 0.3
OUTPUT_DELAY_NS = 0.2
OUTPUT_LOAD_FF = 5
WIRE_LOAD_FF = 1
"""For each pin on a net."""
CLOCK_SLEW_NS = 0.1
MAX_FANOUT = 24
MAX_GATES = 30_000
"""Of two inputs, before mapping. It bounds the time that a score takes."""
UNSEEN_ALLOWANCE = 0.05
"""How many more cycles the workload may take on other random values, before those count."""

UNITS = {"area": "µm²", "period": "ns", "cycles": "cycles"}


@dataclass(frozen=True, kw_only=True)
class Challenge(Native):
    workload: str
    """The test whose cycles are counted."""
    cost: tuple[str, ...] = tuple(UNITS)
    """The measures whose product is the cost."""
    limits: Mapping[str, float] = field(default_factory=dict)
    """The most that a measure may be."""

    name = "challenge"
    recipe = RECIPE
    attempts = 8

    @property
    def formula(self) -> str:
        return " × ".join(self.cost)

    def cost_of(self, measures: Mapping[str, float]) -> float:
        return float(f"{prod(measures[name] for name in self.cost):.6g}")

    def rank(self, area: float, period: float) -> tuple[float, float]:
        """Orders netlists of one design: by how far they break a limit, and then by cost."""
        measures = {"area": area, "period": period}
        over = prod(
            max(1, value / self.limits.get(name, value or 1)) for name, value in measures.items()
        )
        return over, prod(value for name, value in measures.items() if name in self.cost)


def score_of(record: float, cost: float) -> float:
    return float(f"{record / cost:.6g}")


def read_challenge(path: Path, data: Mapping[str, Any]) -> Challenge | None:
    if (data.get("kind") == Challenge.name) != ("challenge" in data):
        raise field_error(path, "challenge", 'this key and "kind": "challenge" go together')
    if "challenge" not in data:
        return None
    if "parameters" in data or len(data.get("clocks", ())) > 1:
        raise field_error(path, "challenge", "a challenge has at most one clock, and no parameters")
    section = data["challenge"]
    cost = tuple(name for name in UNITS if name in section.get("cost", UNITS))
    limits = {name: float(limit) for name, limit in section.get("limits", {}).items()}
    for name in ("area", "period"):
        if name not in (*cost, *limits):
            problem = f"{name} needs a limit, since it is not part of the cost"
            raise field_error(path, "challenge.limits", problem)
    return Challenge(workload=section["workload"], cost=cost, limits=limits)
