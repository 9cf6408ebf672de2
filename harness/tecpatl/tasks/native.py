"""The kind of our own tasks. Every other kind has each of these attributes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

OWN_SUITE = "tecpatl"


@dataclass(frozen=True)
class Native:
    skipped: Mapping[str, str] = field(default_factory=dict)
    """The gates that do not apply, each with the reason."""
    waived: tuple[str, ...] = ()
    """Kinds of lint finding that only warn."""
    provenance: dict[str, Any] = field(default_factory=dict)
    """What `tecpatl tasks` adds about where the task came from."""

    name = "design"
    """As in task.json."""
    recipe: ClassVar[str | None] = None
    """How a right design's cost is measured, if it has one."""
    attempts = 5
    """How many a run has, unless it is told otherwise."""
    suite = OWN_SUITE
    bench = None
    """A suite's testbench. Ours is the cocotb module `Task.testbench`, whose runs are recorded."""
    stimulus = ""
    """Where it has no testbench: the text of the stored cycles that are played in place of one."""
    initial_values = False
    """Registers and memories start as the design says, as in an FPGA."""
    starts_at_zero = False
    """A flip-flop that a design gives no initial value starts at 0, as the spec then says."""
    must_use_given = True
    """A design instantiates each given module, and defines none of them."""
    header_is_known = True
    """The module's header follows from its ports, so feedback can show it."""
    any_input_timing = True
    """Inputs may change before or after the clock falls."""
    x_is_dont_care = False
    """An unknown bit of the reference's outputs matches anything."""
    has_contract = True
    """All that the spec leaves open is under `formal`, so any other difference is a bug."""
    maintained_here = True
    """It has a manifest, `validate` checks it, and its traces and strength are kept with ours."""
