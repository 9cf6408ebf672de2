"""A core's experiments/log.jsonl. docs/core-log.schema.json is generated from it.

Released logs must always open, so a new field needs a default and no field is ever removed.
"""

import json
from enum import StrEnum
from pathlib import Path
from typing import Any, Literal

import msgspec

from tecpatl.cpu.evaluation import Figures
from tecpatl.dataset.records import Count, Time
from tecpatl.errors import InputError
from tecpatl.tasks.files import read_text
from tecpatl.tournament.hypothesis import Hypothesis
from tecpatl.tournament.rule import Margin, Targets

LOG = Path("experiments/log.jsonl")


class SlotOutcome(StrEnum):
    BASELINE = "baseline"
    IMPROVEMENT = "improvement"
    OUTDONE = "outdone"
    REGRESSION = "regression"
    BROKEN = "broken"
    PLACEMENT_FAILED = "placement_failed"
    NO_VERDICT = "no_verdict"


class Entry(msgspec.Struct, frozen=True, kw_only=True):
    """One slot of one round. Slot 0 is a measurement of the core as it stood."""

    schema_version: Literal[1]
    round: Count
    slot: Count
    time: Time
    outcome: SlotOutcome
    step: str | None = None
    """Where it was stopped: `hypothesis`, `edit`, `sandbox`, a gate's name, or `recheck`."""
    reason: str
    model: str | None = None
    scripted: bool = False
    run_id: str | None = None
    """Of its trace, which has every prompt, reply and design."""
    attempts: Count = 0
    cost_usd: float | None = None
    hypothesis: Hypothesis | None = None
    parent_hash: str | None = None
    content_hash: str | None = None
    figures: Figures = msgspec.field(default_factory=Figures)
    seed_fmax_mhz: tuple[float, ...] = ()
    delta_pct: float | None = None
    """Its fitness against the champion's."""
    targets: Targets
    margin: Margin
    rebuilds: tuple[tuple[float, int], ...] = ()
    """In slot 0: the Fmax and LUT4 of each further build that `margin` comes from."""
    recheck: dict[str, int] | None = None
    """The seed, and the cycles that the candidate and the champion took with it."""
    unproven: bool = False
    """It passed simulation, but would not have won, so the formal gate never ran."""

    @property
    def name(self) -> str:
        return f"r{self.round}s{self.slot}"

    def __str__(self) -> str:
        return f"{self.name} {self.outcome}{f' at {self.step}' * bool(self.step)}"

    @property
    def is_champion(self) -> bool:
        return self.outcome in (SlotOutcome.BASELINE, SlotOutcome.IMPROVEMENT)


def read_log(core: Path) -> list[Entry]:
    """Empty for a core that has been in no tournament."""
    path, entries = core / LOG, []
    for number, line in enumerate(read_text(path).split("\n") if path.exists() else [], 1):
        try:
            entries += [msgspec.json.decode(line, type=Entry)] if line.strip() else []
        except msgspec.DecodeError as error:
            raise InputError(
                f"{core.name}/{LOG}:{number}: {error}\n"
                "Restore the line from git, or upgrade Tecpatl if a newer one wrote it."
            ) from error
    return entries


def schema() -> dict[str, Any]:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return dialect | msgspec.json.schema(Entry)


if __name__ == "__main__":
    print(json.dumps(schema(), indent=2))
