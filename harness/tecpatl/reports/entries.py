"""A run, as the site's lists and plots show it. It is small, so that every run fits in memory."""

from collections.abc import Sequence
from dataclasses import dataclass

from tecpatl.dataset.costs import cost_of
from tecpatl.dataset.failures import Step, failures
from tecpatl.dataset.run import Run
from tecpatl.dataset.summary import SCRATCH, summary_of
from tecpatl.reports import story, tables
from tecpatl.reports.report import Report


@dataclass(frozen=True, slots=True)
class Priced:
    """A right design of a challenge."""

    attempt: int
    cost: float
    area_um2: float
    time_ns: float
    """Of the whole workload."""


@dataclass(frozen=True, slots=True)
class Failed:
    attempt: int
    label: str
    is_repaired: bool


@dataclass(frozen=True, slots=True)
class Entry:
    run_id: str
    task: str
    model: str
    spec_level: str
    origin: str
    time: str
    ending: str
    verdicts: tuple[str, ...]
    left_out: str | None
    repaired: str | None
    """The label of the failure that the passing design mended."""
    mode: str
    failures: tuple[Failed, ...]
    priced: tuple[Priced, ...]
    """Only those that compare with today's record: of its version of the task, and its recipe."""

    @property
    def is_passed(self) -> bool:
        return "PASS" in self.verdicts

    @property
    def is_scored(self) -> bool:
        return self.origin == SCRATCH and not self.left_out


def entry_of(run: Run, steps: Sequence[Step], report: Report) -> Entry:
    brief = summary_of(run)
    left_out = report.results.why_left_out(brief)
    mended = next((step.before for step in steps if step.passed and step.number), None)
    task = report.tasks.get(brief.task)
    is_current = task is not None and task.content_hash == run.head.task_hash
    return Entry(
        run.head.run_id,
        brief.task,
        brief.model,
        brief.spec_level,
        brief.origin,
        brief.time,
        story.ending(run),
        tuple(step.record.verdict for step in steps),
        tables.LEFT_OUT.get(left_out) if left_out else None,
        mended.record.label if mended and mended.failed else None,
        brief.mode,
        tuple(
            Failed(f.step.number, f.step.record.label or f.step.record.verdict, f.repaired)
            for f in failures(run)
        ),
        tuple(
            Priced(step.number, cost.value, cost.area_um2, cost.period_ns * cost.cycles)
            for step in steps
            if task and is_current and cost_of(step.record)
            for gate in story.gate_results(step.record)
            if (cost := gate.cost) and cost.recipe == task.kind.recipe
        ),
    )
