"""What the scores need from one run: a few hundred bytes, so that every run fits in memory."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise
from sys import intern

from tecpatl.dataset.costs import cost_of
from tecpatl.dataset.failures import Step, needs_a_build, steps
from tecpatl.dataset.records import Gate, Mode
from tecpatl.dataset.run import Run
from tecpatl.gates.assurance import Assurance
from tecpatl.gates.result import Label, Verdict
from tecpatl.tasks.native import OWN_SUITE
from tecpatl.tasks.reference_only import has_foreign_testbenches

SCRATCH = "scratch"


class LeftOut(StrEnum):
    """Why a run counts in no score, or was cut short."""

    SCRIPTED = "scripted"
    CORE = "core"
    CHALLENGE = "challenge"
    ERROR = "error"
    UNFINISHED = "unfinished"
    DAMAGED = "damaged"
    UNDECIDED = "undecided"
    OLDER_TASK = "older_task_version"
    DUPLICATE = "duplicate"


@dataclass(frozen=True, slots=True)
class RunSummary:
    task: str
    task_hash: str
    model: str
    spec_level: str
    origin: str
    time: str
    max_attempts: int
    left_out: LeftOut | None
    verified: bool
    truncated: int
    verdicts: tuple[tuple[str, str | None], ...]
    """The verdict and label of each attempt that was decided, up to the first pass."""
    repairs: tuple[tuple[str, bool], ...]
    """For each failure that got a decided answer: its label, and whether the answer passed."""
    cost_usd: float | None
    bills: tuple[tuple[str, float | None], ...]
    """The day and the cost of each billed call, or its worst case."""
    suite_verdict: str | None = None
    """On an imported task, for the first of `verdicts`: `pass`, `fail` or `not_simulated`."""
    assurance: Assurance | None = None
    run_id: str = ""
    sample: tuple[str, int, str | None] | None = None
    """In a sweep: its id, the sample's number, and the design that the run began from."""
    cut_short: LeftOut | None = None
    """Why all its `verdicts` failed and yet it is not known to have failed."""
    uncounted_bills: tuple[tuple[str, float | None], ...] = ()
    """Those of `bills` whose cost is unknown."""
    mode: str = Mode.CHAT.value
    model_called: bool = True
    costs: tuple[Mapping[str, float] | None, ...] = ()
    """In a challenge, for each decided attempt: its cost by recipe, or None if it is wrong."""

    def verified_within(self, attempts: int) -> bool:
        return self.verified and len(self.verdicts) <= attempts


def qualified(suite: str, task: str) -> str:
    """Two suites can use one name."""
    return task if suite == OWN_SUITE else f"{suite}/{task}"


def task_name(run: Run) -> str:
    return qualified(run.head.suite, run.head.task)


def summary_of(run: Run, *, include_scripted: bool = False) -> RunSummary:
    head, readable = run.head, _attempts_before_a_gap(run)
    whole = [step for step in steps(run) if step.number <= readable]
    story = whole[: next((n for n, s in enumerate(whole, 1) if s.passed and s.number), None)]
    decided = [step.record for step in story if step.decided and step.number]
    verified = bool(decided) and story[-1].passed
    cut_short = None if verified else _why_cut_short(run, story)
    costs = [attempt.cost_usd for attempt in run.attempts]
    billed = [attempt for attempt in run.attempts if attempt.billed]
    left_out = None
    if head.scripted and not include_scripted:
        left_out = LeftOut.SCRIPTED
    elif head.kind != "task":
        left_out = LeftOut.CORE
    elif run.is_challenge:
        left_out = LeftOut.CHALLENGE
    elif not decided or needs_a_build(run):
        # Where no pass could count, counting the failures would give every model 0%.
        left_out = cut_short or LeftOut.UNDECIDED
    source = head.start.source if head.start else None
    return RunSummary(
        intern(task_name(run)),
        intern(head.task_hash),
        intern(head.model),
        intern(head.spec_level),
        intern(head.origin),
        head.time,
        head.max_attempts,
        left_out,
        verified,
        sum(a.label == Label.TRUNCATED for a in decided),
        tuple((intern(a.verdict), a.label and intern(a.label)) for a in decided),
        tuple(
            (intern(step.record.label or step.record.verdict), answer.passed)
            for step, answer in pairwise(story)
            if step.failed and answer.decided
        ),
        None if None in costs else sum(filter(None, costs), 0.0),
        tuple((intern(a.time[:10]), a.usd) for a in billed),
        _suite_verdict(decided[0].gates)
        if decided and has_foreign_testbenches(head.suite)
        else None,
        run.assurance if verified else None,
        head.run_id,
        None if head.sweep_id is None else (intern(head.sweep_id), head.sample, source),
        cut_short,
        tuple((intern(a.time[:10]), a.usd) for a in billed if a.cost_usd is None),
        mode=intern(head.mode),
        model_called=head.model_called,
        costs=tuple(_costs(run, s) for s in whole if run.is_challenge and s.decided and s.number),
    )


def _costs(run: Run, step: Step) -> dict[str, float] | None:
    """A rejudgement adds a cost under a new recipe, and older editions keep theirs."""
    if not step.passed:
        return None
    later = run.rejudgements.get(step.number)
    designs = [run.originals.get(step.number)]
    if later is None or later.task_hash == run.head.task_hash:
        designs.append(step.record)
    return {intern(cost.recipe): cost.value for cost in map(cost_of, designs) if cost}


def _suite_verdict(gates: Iterable[Gate]) -> str:
    return next(
        (intern(g["suite_verdict"]) for g in gates if "suite_verdict" in g), "not_simulated"
    )


def _attempts_before_a_gap(run: Run) -> int:
    """Without its failed first line, a repair would read as a pass at the first try."""
    return sum(attempt.attempt == place for place, attempt in enumerate(run.attempts, 1))


def _why_cut_short(run: Run, story: Sequence[Step]) -> LeftOut | None:
    """Of a run with no pass. None where the model had every chance that the loop gives."""
    last = story[-1] if story and story[-1].number else None
    is_judged = last is not None and last.decided
    if last and is_judged:
        is_stuck = last.record.verdict == Verdict.NO_PROGRESS
        if is_stuck or last.number >= run.head.max_attempts:
            return None
    if run.verdict == Verdict.ERROR:
        return LeftOut.ERROR
    written = max([run.end.attempts if run.end else 0, *(a.attempt for a in run.attempts)])
    if written != _attempts_before_a_gap(run):
        return LeftOut.DAMAGED
    if run.end is None:
        return LeftOut.UNFINISHED
    if not is_judged:
        return LeftOut.UNDECIDED
    # The loop stopped at a verdict that a rejudgement has since overturned.
    return LeftOut.UNFINISHED if run.end.verdict in (Verdict.PASS, Verdict.ERROR) else None
