"""Where a run stands, as an agent is told: the feedback that a chat model gets, and no more."""

from dataclasses import dataclass
from typing import Any

from tecpatl.agent.episode import Episode
from tecpatl.dataset.costs import StoredCost, cost_of
from tecpatl.dataset.records import Attempt
from tecpatl.gates.assurance import Assurance
from tecpatl.gates.result import Verdict
from tecpatl.templating import render


@dataclass(frozen=True)
class Judged:
    attempt: int
    verdict: str
    label: str | None
    assurance: Assurance | None
    cost: StoredCost | None = None

    @classmethod
    def of(cls, attempt: Attempt) -> "Judged":
        return cls(
            attempt.attempt, attempt.verdict, attempt.label, attempt.assurance, cost_of(attempt)
        )

    def __str__(self) -> str:
        detail = self.label or self.assurance
        words = f"{self.verdict} ({detail})" if detail else self.verdict
        return f"{words}, {self.cost}" if self.cost else words

    def to_json(self) -> dict[str, Any]:
        return {
            **{key: getattr(self, key) for key in ("attempt", "verdict", "label")},
            "assurance": self.assurance and self.assurance.to_json(),
            **({"cost": self.cost.value, "score": self.cost.score} if self.cost else {}),
        }


@dataclass(frozen=True)
class Standing:
    task: str
    run_id: str
    max_attempts: int
    history: tuple[Judged, ...]
    is_over: bool
    run_verdict: str | None
    """None while it has neither passed nor ended."""
    shown: Judged | None
    """The design just submitted, or else the last one."""
    feedback: str | None
    counted: bool | None = None
    """After a submission: whether it used an attempt."""
    pending: bool = False
    """A submission has no verdict yet: it is being judged, or its command was killed."""
    is_challenge: bool = False
    best: Judged | None = None
    """In a challenge: the cheapest right design so far."""

    @property
    def attempts_left(self) -> int:
        return 0 if self.is_over else self.max_attempts - len(self.history) - self.pending

    @property
    def exit_status(self) -> int:
        verdict = self.shown.verdict if self.shown else Verdict.PASS
        return 1 if verdict.endswith("_FAIL") else Verdict(verdict).exit_status

    @property
    def outlook(self) -> str:
        if self.is_over:
            return f"The run is over: {self.run_verdict or self.history[-1].verdict}."
        return f"Attempts left: {self.attempts_left} of {self.max_attempts}."

    @property
    def _scores(self) -> dict[str, Any]:
        shown = self.shown.to_json() if self.shown else {}
        best = self.best and self.best.to_json()
        return {"cost": shown.get("cost"), "score": shown.get("score"), "best": best}

    def __str__(self) -> str:
        return render("tecpatl.agent", "standing.txt.j2", standing=self).strip()

    def to_json(self) -> dict[str, Any]:
        nothing = dict.fromkeys(("attempt", "verdict", "label", "assurance"))
        return {
            "task": self.task,
            "run_id": self.run_id,
            **(self.shown.to_json() if self.shown else nothing),
            **(self._scores if self.is_challenge else {}),
            "feedback": self.feedback,
            **({} if self.counted is None else {"counted": self.counted}),
            "attempts": len(self.history),
            "attempts_left": self.attempts_left,
            "max_attempts": self.max_attempts,
            "pending": self.pending,
            "is_over": self.is_over,
            "run_verdict": self.run_verdict,
            "history": [judged.to_json() for judged in self.history],
        }


def standing_of(episode: Episode, shown: Attempt | None = None) -> Standing:
    run = episode.run
    shown = shown or (run.attempts[-1] if run.attempts else None)
    return Standing(
        run.head.task,
        run.head.run_id,
        run.head.max_attempts,
        tuple(map(Judged.of, run.attempts)),
        episode.is_over,
        run.verdict,
        Judged.of(shown) if shown else None,
        shown.feedback if shown else None,
        is_challenge=run.is_challenge,
        best=Judged.of(best) if run.is_challenge and (best := run.best_pass) else None,
    )
