"""What a suite's reader makes of one problem, before any tool has run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from tecpatl.errors import InputError
from tecpatl.tasks.imported import PrintingBench, RunnerBench


class Broken(InputError):
    """No verdict on this problem could stand. The others are still imported."""


class LeftOut(InputError):
    """It is not a design task for open tools."""


@dataclass(frozen=True)
class Draft:
    spec: str
    module: str
    reference: str
    """Its top module is named `module`. Empty where the suite withholds it."""
    bench: PrintingBench | RunnerBench | None
    """None for a reference-only task."""
    files: Mapping[str, str]
    difficulty: str = "unrated"
    start: str = ""
    """The design that the spec asks to change, if it gives one."""
    given: Mapping[str, str] = field(default_factory=dict)
    """The modules that the spec supplies, by name. The reference does not define them."""
    by_position: bool = False
    """The testbench connects the ports by their order."""

    @property
    def unit(self) -> str:
        return "\n\n".join([self.reference, *self.given.values()])


Problems = dict[str, Callable[[], Draft]]
"""By task name. Reading one may fail without harm to the others."""
