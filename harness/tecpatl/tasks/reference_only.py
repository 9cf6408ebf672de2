"""The kind of task that has no testbench, but stimulus that was derived from its reference."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tecpatl.tasks.files import read_text
from tecpatl.tasks.native import OWN_SUITE, Native

KEY = "reference_only"
"""The section of task.json that marks such a task."""
STIMULUS = "stimulus.txt"
SUITES = ("reference-only", "pairs", "generated")
"""As traces name them: made one at a time, by `import pairs`, and by `generate`."""


@dataclass(frozen=True, kw_only=True)
class ReferenceOnly(Native):
    suite: str
    stimulus: str
    has_contract: bool
    initial_values: bool
    starts_at_zero: bool
    x_is_dont_care: bool

    maintained_here = False


def has_foreign_testbenches(suite: str) -> bool:
    """Of a suite's name in a trace."""
    return suite not in (OWN_SUITE, *SUITES)


def read_reference_only(folder: Path, data: Mapping[str, Any]) -> ReferenceOnly:
    section = data[KEY]
    shown = {key: section.get(key) for key in ("suite", "status", "reason", "mutants", "origin")}
    return ReferenceOnly(
        suite=section["suite"],
        stimulus=read_text(folder / STIMULUS),
        has_contract=section["exact_spec"],
        initial_values=section.get("initial_values", False),
        starts_at_zero=section.get("starts_at_zero", False),
        x_is_dont_care=section.get("has_unknowns", False),
        waived=tuple(section.get("waived", ())),
        provenance=shown,
    )
