"""What the right designs of a challenge's run cost, as its trace has it."""

from collections.abc import Iterable
from typing import Annotated

import msgspec

from tecpatl.dataset.records import Attempt, Rejudgement, Start
from tecpatl.gates.assurance import assurance_of
from tecpatl.gates.result import Verdict
from tecpatl.tasks.challenge import score_of


class StoredCost(msgspec.Struct, frozen=True):
    value: Annotated[float, msgspec.Meta(gt=0)]
    recipe: str
    record: float | None = None
    noise: float | None = None
    """The cost and the noise of the record that stood at the time."""

    @property
    def score(self) -> float | None:
        return score_of(self.record, self.value) if self.record else None

    def beats(self, other: "StoredCost") -> bool:
        """By more than the noise. With no record the noise is unknown, so no gain is sure."""
        noise = max(self.noise or 0, other.noise or 0)
        return (
            bool(noise) and self.recipe == other.recipe and self.value * (1 + noise) < other.value
        )

    def __str__(self) -> str:
        return f"cost {self.value:,.10g}" + (f", score {self.score:.3f}" if self.score else "")


def cost_of(design: Attempt | Start | Rejudgement | None) -> StoredCost | None:
    """None unless it passed every gate of a challenge."""
    if design is None or design.verdict != Verdict.PASS:
        return None
    found = next((gate["cost"] for gate in design.gates if "cost" in gate), None)
    if found is None or assurance_of(design.gates).skipped_gates:
        return None
    try:
        return msgspec.convert(found, StoredCost)
    except msgspec.ValidationError:
        return None


def cheapest(attempts: Iterable[Attempt]) -> Attempt | None:
    """The earliest, of equals."""
    priced = [(cost.value, attempt) for attempt in attempts if (cost := cost_of(attempt))]
    return min(priced, key=lambda pair: pair[0])[1] if priced else None


def cost_json(design: Attempt | None) -> dict[str, float | None]:
    cost = cost_of(design)
    return {"cost": cost.value if cost else None, "score": cost.score if cost else None}


def best_json(best: Attempt | None) -> dict[str, float | None] | None:
    return {"attempt": best.attempt, **cost_json(best)} if best else None
