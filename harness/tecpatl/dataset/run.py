"""One run, as readers see it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from tecpatl.dataset.costs import cheapest
from tecpatl.dataset.records import Attempt, Rejudgement, RunEnd, RunStart, Start
from tecpatl.gates.assurance import Assurance
from tecpatl.gates.result import Verdict

UNRECORDED = "unrecorded"
"""Stands for the digest of a judge that a trace does not name."""


@dataclass(frozen=True)
class Run:
    """`head.start` and `attempts` carry the newest verdicts; `originals` keeps the first ones."""

    path: Path
    head: RunStart
    attempts: tuple[Attempt, ...] = ()
    end: RunEnd | None = None
    rejudgements: Mapping[int, Rejudgement] = field(default_factory=dict)
    """The newest, by attempt number. 0 is the design that the run began from."""
    originals: Mapping[int, Attempt | Start] = field(default_factory=dict)

    @property
    def first_pass(self) -> Attempt | None:
        return next((a for a in self.attempts if a.verdict == Verdict.PASS), None)

    @property
    def is_challenge(self) -> bool:
        return self.head.recipe is not None

    @property
    def is_core(self) -> bool:
        """A slot of the tournament. It goes on after a right design that does not win."""
        return self.head.kind == "core"

    @property
    def best_pass(self) -> Attempt | None:
        """The design that the run stands on: of a challenge, the cheapest; of a core, the last."""
        if self.is_core:
            return next((a for a in reversed(self.attempts) if a.verdict == Verdict.PASS), None)
        return (cheapest(self.attempts) if self.is_challenge else None) or self.first_pass

    @property
    def assurance(self) -> Assurance | None:
        return passing.assurance if (passing := self.best_pass) else None

    def judge_digest(self, number: int) -> str | None:
        """Of the judge that gave an attempt its newest verdict."""
        if number in self.rejudgements:
            return self.rejudgements[number].judge_digest
        own = next((a.judge_digest for a in self.attempts if a.attempt == number), None)
        return own or self.head.judge_digest

    @property
    def verdict(self) -> str | None:
        """None while it has neither passed nor ended."""
        if self.first_pass:
            return Verdict.PASS.value
        if self.end is None:
            return None
        # A run that a provider cut short stays an error, whatever its last design is worth.
        last = self.originals.get(len(self.attempts)) if self.attempts else None
        overturned = last is not None and last.verdict == self.end.verdict
        return self.attempts[-1].verdict if overturned else self.end.verdict

    @property
    def designs(self) -> dict[int, Attempt | Start]:
        """Each design that the gates judged, by attempt number."""
        judged: dict[int, Attempt | Start] = {0: self.head.start} if self.head.start else {}
        return judged | {a.attempt: a for a in self.attempts if a.verilog is not None and a.gates}
