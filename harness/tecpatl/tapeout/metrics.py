"""LibreLane's metrics.csv. Every key is optional, and one that is missing is unknown."""

import csv
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from tecpatl.dataset.records import Corner
from tecpatl.errors import InputError
from tecpatl.tasks.files import read_text

_VIOLATIONS = {
    "setup": "timing__setup_vio__count",
    "setup_between_registers": "timing__setup_r2r_vio__count",
    "hold": "timing__hold_vio__count",
    "slew": "design__max_slew_violation__count",
    "capacitance": "design__max_cap_violation__count",
    "fanout": "design__max_fanout_violation__count",
    "drc": "magic__drc_error__count",
    "routing_drc": "route__drc_errors",
    "overlap": "magic__illegal_overlap__count",
    "lvs": "design__lvs_error__count",
    "antenna": "route__antenna_violation__count",
    "power_grid": "design__power_grid_violation__count",
}
_NO_PATH = 1e20
"""OpenSTA writes the slack of no path as infinity, or as a number above this."""


@dataclass(frozen=True)
class Metrics:
    values: Mapping[str, float] = field(default_factory=dict)

    def amount(self, key: str) -> float | None:
        value = self.values.get(key)
        return value if value is not None and value >= 0 else None

    def count(self, key: str) -> int | None:
        return None if (value := self.amount(key)) is None else int(value)

    @property
    def violations(self) -> dict[str, int | None]:
        return {name: self.count(key) for name, key in _VIOLATIONS.items()}

    @property
    def corners(self) -> dict[str, Corner]:
        names = {key.partition("__corner:")[2] for key in self.values if key.startswith("timing__")}
        return {name: self.corner(f"__corner:{name}") for name in sorted(names - {""})}

    def corner(self, suffix: str = "") -> Corner:
        """With no suffix: the worst slack of all corners, and the sum of their violations."""
        return Corner(
            setup_slack_ns=self.values.get(f"timing__setup__ws{suffix}"),
            hold_slack_ns=self.values.get(f"timing__hold__ws{suffix}"),
            setup_violations=self.count(_VIOLATIONS["setup"] + suffix),
            hold_violations=self.count(_VIOLATIONS["hold"] + suffix),
            setup_violations_between_registers=self.count(
                _VIOLATIONS["setup_between_registers"] + suffix
            ),
        )


def read_metrics(path: Path) -> Metrics:
    rows = csv.reader(read_text(path).splitlines())
    if next(rows, None) != ["Metric", "Value"]:
        raise InputError(f"{path} does not begin `Metric,Value`. Use the file that the flow wrote.")
    values = {}
    for row in filter(any, rows):
        if len(row) != 2:
            raise InputError(f"{path}: line {rows.line_num} is not a metric and one value.")
        try:
            number = float(row[1])
        except ValueError:
            continue  # a bounding box
        if math.isfinite(number) and abs(number) < _NO_PATH:
            values[row[0].strip()] = number
    return Metrics(values)
