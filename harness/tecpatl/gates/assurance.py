"""How strong a pass is. It follows from the gates' results alone, so a stored pass has one too."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from tecpatl.tasks.parameters import spelled

_DOES_NOT_APPLY = "not a Tiny Tapeout task"
"""The one reason for skipping a gate that weakens nothing. Traces hold these words."""


class Level(StrEnum):
    """Strongest first."""

    PROVEN = "proven"
    SEARCHED = "searched"
    UNSEARCHED = "unsearched"
    PARTIAL = "partial"


@dataclass(frozen=True)
class Assurance:
    """How strong a pass is."""

    level: str
    """`proven`; `searched` or `unsearched`, where the proof stayed open; or `partial`."""
    searched_cycles: int | None = None
    """How many cycles the search simulated without finding a difference."""
    skipped_gates: tuple[str, ...] = ()
    """The gates that apply to the task, and did not run."""
    settings: tuple[dict[str, int], ...] = ()
    """With parameters: the values at which it holds. The level is that of the weakest."""

    def __str__(self) -> str:
        where = "; ".join(map(spelled, self.settings))
        return f"{self._strength()}, at {where}" if where else self._strength()

    def _strength(self) -> str:
        if self.level == Level.SEARCHED and self.searched_cycles:
            return f"searched for {self.searched_cycles:,} cycles"
        if self.level == Level.UNSEARCHED:
            return "the proof stayed open, and no search ran"
        if self.level == Level.PARTIAL:
            return f"only some gates run; skipped {', '.join(self.skipped_gates)}"
        return self.level

    def is_weaker_than(self, other: "Assurance") -> bool:
        """By level alone. A level of a later version is not known to be stronger."""
        levels = [*map(str, Level)]
        return other.level in levels and self.level in levels[levels.index(other.level) + 1 :]

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"skipped_gates": [*self.skipped_gates], "settings": [*self.settings]}


def assurance_of(gates: Sequence[Mapping[str, Any]]) -> Assurance:
    """Of a design that passed. `gates` are its results as JSON, the form that traces keep."""
    settings = next((gate["settings"] for gate in gates if gate.get("settings")), ())
    return replace(_strength_of(gates), settings=tuple(map(dict, settings)))


def _strength_of(gates: Sequence[Mapping[str, Any]]) -> Assurance:
    formal = next((gate for gate in gates if gate.get("name") == "formal"), None)
    skipped = [
        str(gate.get("name"))
        for gate in gates
        if gate.get("status") == "skipped" and gate.get("reason") != _DOES_NOT_APPLY
    ]
    if formal is None:
        return Assurance(Level.PARTIAL.value, None, (*skipped, "formal"))
    if formal.get("status") == "pass":  # its proof takes the crossings for safe
        is_open = (
            g for g in gates if (g.get("name"), g.get("status")) == ("crossing", "undecided")
        )
        formal = next(is_open, formal)
    proof = formal.get("proof")
    searched = proof.get("searched_cycles") if isinstance(proof, Mapping) else None
    cycles = searched if isinstance(searched, int) and searched > 0 else None
    if skipped:
        return Assurance(Level.PARTIAL.value, cycles, tuple(skipped))
    if formal.get("status") == "pass":
        return Assurance(Level.PROVEN.value)
    return Assurance((Level.SEARCHED if cycles else Level.UNSEARCHED).value, cycles)
