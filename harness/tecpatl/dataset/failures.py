"""Each failure of a run, and the attempt that followed it."""

import difflib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tecpatl.dataset.records import Attempt, Start
from tecpatl.dataset.run import Run
from tecpatl.gates.result import Label, Verdict
from tecpatl.tasks.reference_only import has_foreign_testbenches

NO_VERDICT = (Verdict.ERROR, Verdict.UNDECIDED)
_SEEN_ONLY_IN_A_BUILD = (Label.TT_TIMING, Label.TT_BUILD)


@dataclass(frozen=True, slots=True)
class Step:
    """An attempt, or as number 0 the design that the run began from."""

    number: int
    record: Attempt | Start
    decided: bool
    """Whether its verdict says anything about the model."""
    before: "Step | None"
    """The last earlier step that had a design: the one that the model was asked to repair."""
    went_back: bool = False
    """In a challenge: it builds on an earlier right design, so that one is `before`."""

    @property
    def passed(self) -> bool:
        return self.decided and self.record.verdict == Verdict.PASS

    @property
    def failed(self) -> bool:
        return self.decided and not self.passed


@dataclass(frozen=True, slots=True)
class Failure:
    step: Step
    answer: Step | None
    """The next attempt, unless the run ended here."""

    @property
    def repaired(self) -> bool:
        return self.answer is not None and self.answer.passed and not self.answer.went_back

    @property
    def diff(self) -> str | None:
        """None unless both have a design."""
        if self.answer and self.answer.before is self.step:
            return diff_of(self.answer)
        return None


def steps(run: Run) -> list[Step]:
    """All of a challenge's or a core's. Else up to the first pass; a rejudgement can leave more."""
    start = [(0, run.head.start)] if run.head.start else []
    records: list[tuple[int, Attempt | Start]] = [*start, *((a.attempt, a) for a in run.attempts)]
    found: list[Step] = []
    before = None
    for number, record in records:
        if found and number != found[-1].number + 1:
            before = None  # a damaged line hides what the model was shown
        decided = record.verdict not in NO_VERDICT
        base = _nearest(record, before, found) if before and run.is_challenge else before
        if record.verdict == Verdict.NO_PROGRESS and base:
            decided = base.failed  # it is no fault to repeat a design that may be right
        passes = record.verdict == Verdict.PASS and number > 0
        if passes and needs_a_build(run):
            decided = False  # the local gates passed the faulty design too
        found.append(step := Step(number, record, decided, base, base is not before))
        if passes and not (run.is_challenge or run.is_core):
            break
        if record.verilog is not None:
            before = step
    return found


def _nearest(record: Attempt | Start, last: Step, earlier: Sequence[Step]) -> Step:
    """After a pass a model may drop a wrong design, and that is no repair of it."""

    def lines(design: Attempt | Start) -> Counter[str]:
        return Counter("".join(line.split()) for line in source_lines(design.verilog or ""))

    def distance(step: Step) -> int:
        theirs = lines(step.record)
        return (own - theirs).total() + (theirs - own).total()

    if record.verilog is None:
        return last
    own, right = lines(record), [step for step in reversed(earlier) if step.passed]
    if record.verdict == Verdict.NO_PROGRESS and record.label is None:
        return min(right or [last], key=distance)
    return min([*right, last], key=distance)


def needs_a_build(run: Run) -> bool:
    """It began from a fault that only another build can show to be mended."""
    return run.head.start is not None and run.head.start.label in _SEEN_ONLY_IN_A_BUILD


def failures(run: Run) -> Iterator[Failure]:
    by_number = {step.number: step for step in steps(run)}
    return (Failure(s, by_number.get(n + 1)) for n, s in by_number.items() if s.failed)


def is_reference_mismatch(run: Run, step: Step) -> bool:
    """It failed only for differing from an imported reference, where the spec may be silent."""
    record = step.record
    # Older traces call that a logic bug.
    as_once_labelled = (record.verdict, record.label) == (Verdict.FORMAL_FAIL, Label.LOGIC_BUG)
    imported = has_foreign_testbenches(run.head.suite)
    return record.label == Label.REFERENCE_MISMATCH or (imported and as_once_labelled)


def diff_of(step: Step) -> str | None:
    """What this step changed, as a unified diff. None where there are not two designs."""
    if step.before is None or step.record.verilog is None:
        return None
    old, new = (source_lines(s.record.verilog or "") for s in (step.before, step))
    was, now = (f"attempt {s.number}" for s in (step.before, step))
    return "\n".join(difflib.unified_diff(old, new, was, now, lineterm=""))


def source_lines(verilog: str) -> list[str]:
    """As the tools number them: `splitlines` would break at a form feed too."""
    return verilog.replace("\r\n", "\n").removesuffix("\n").split("\n")
