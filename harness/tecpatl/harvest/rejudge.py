"""Run recorded designs through today's gates, with no model."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tecpatl import __version__
from tecpatl.dataset.costs import cost_of
from tecpatl.dataset.records import Rejudgement, RunStart, now
from tecpatl.dataset.run import Run
from tecpatl.dataset.writer import write_addendum
from tecpatl.gates.assurance import Assurance
from tecpatl.gates.digest import judge_digest
from tecpatl.gates.judge import judge
from tecpatl.gates.result import Verdict
from tecpatl.tasks.suite import load_task, task_folders
from tecpatl.tasks.task import Task
from tecpatl.tools.eda import tool_versions
from tecpatl.tools.parallel import in_parallel

TASK_HASH = "task_hash"
JUDGE = "judge_digest"
RECIPE = "recipe"


@dataclass(frozen=True)
class Case:
    """A recorded design, with its newest verdict and what that was reached with."""

    trace: Path
    run_id: str
    attempt: int
    task: Task
    spec_level: str
    verilog: str
    verdict: str
    label: str | None
    assurance: Assurance | None
    judged_with: Mapping[str, str | None]
    cost: float | None = None


@dataclass(frozen=True)
class Change:
    trace: Path
    record: Rejudgement
    differences: Mapping[str, tuple[str | None, str | None]]
    """Of the task's hash, the judge's digest and the versions: what differs, as (then, now)."""
    costs: tuple[float | None, float | None] = (None, None)
    """In a challenge: then and now."""

    @property
    def cost_changed(self) -> bool:
        """Of a design that still passes."""
        is_other = self.costs[0] != self.costs[1] or RECIPE in self.differences
        return is_other and self.record.previous_verdict == self.record.verdict

    @property
    def only_assurance(self) -> bool:
        still_passes = self.record.previous_verdict == self.record.verdict == Verdict.PASS
        return still_passes and not self.cost_changed

    @property
    def expected(self) -> bool:
        """The task is another one now, there was no verdict to overturn, or a pass is no weaker.

        A changed judge is a cause and no excuse: what it overturns has to be recorded.
        """
        if self.cost_changed and self.differences.keys().isdisjoint([TASK_HASH, RECIPE]):
            return False
        then, today = self.record.previous_assurance, self.record.assurance
        if then and today and not today.is_weaker_than(then):
            return True
        had_none = self.record.previous_verdict in (Verdict.ERROR, Verdict.UNDECIDED)
        return had_none or TASK_HASH in self.differences


@dataclass(frozen=True)
class Rejudged:
    designs: int
    changes: tuple[Change, ...]
    errors: tuple[str, ...]
    """Designs on which today's gates reached no verdict."""
    skipped: Mapping[str, int]
    """How many designs were left out, by reason."""


def rejudge(
    runs: Iterable[Run],
    *,
    tasks: Path | None = None,
    sample: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Rejudged:
    skipped: Counter[str] = Counter()
    cases = list(_cases(runs, skipped, tasks))
    if sample is not None and sample < len(cases):
        cases = [cases[i] for i in sorted(random.Random(seed).sample(range(len(cases)), sample))]
    changes, errors = [], []
    for done, (case, new) in enumerate(zip(cases, in_parallel(_judge, cases, jobs), strict=True)):
        on_progress(done + 1, len(cases))
        if new.verdict == Verdict.ERROR:
            errors.append(f"{case.trace}, attempt {case.attempt}: {new.feedback}")
            continue
        cost = cost_of(new)
        then, today = case.judged_with, _basis(new, new.judge_digest)
        if cost and RECIPE in then:
            today[RECIPE] = cost.recipe
        differences = {k: (then.get(k), v) for k, v in today.items() if then.get(k) != v}
        change = Change(case.trace, new, differences, (case.cost, cost.value if cost else None))
        before = case.verdict, case.label, case.assurance
        if (new.verdict, new.label, new.assurance) != before or change.cost_changed:
            changes.append(change)
    return Rejudged(len(cases), tuple(changes), tuple(errors), dict(skipped))


def record(changes: Iterable[Change]) -> list[Path]:
    by_folder = defaultdict(list)
    for change in changes:
        by_folder[change.trace.parent].append(change.record)
    return [write_addendum(folder, "rejudgement", new) for folder, new in by_folder.items()]


def _cases(runs: Iterable[Run], skipped: Counter[str], tasks: Path | None) -> Iterator[Case]:
    known, load = task_folders(tasks), cache(lambda name: load_task(name, tasks))
    for run in runs:
        head = run.head
        for number, design in run.designs.items():
            if head.kind != "task":
                skipped["it is a core, which `tecpatl core eval` judges"] += 1
            elif head.task not in known:
                skipped[f"there is no task {head.task}"] += 1
            elif head.suite != load(head.task).suite:
                skipped[f"{head.task} is of the suite {head.suite}: name it with --tasks"] += 1
            elif head.spec_level not in load(head.task).specs:
                skipped[f"{head.task} has no spec level {head.spec_level}"] += 1
            elif number == 0 and head.origin == "build":
                skipped["its verdict came from a build"] += 1
            else:
                basis = _basis(run.rejudgements.get(number, head), run.judge_digest(number))
                cost = cost_of(design)
                yield Case(
                    run.path,
                    head.run_id,
                    number,
                    load(head.task),
                    head.spec_level,
                    design.verilog or "",
                    design.verdict,
                    design.label,
                    design.assurance,
                    basis | ({RECIPE: cost.recipe} if cost else {}),
                    cost.value if cost else None,
                )


def _basis(line: RunStart | Rejudgement, digest: str | None) -> dict[str, str | None]:
    return {TASK_HASH: line.task_hash, JUDGE: digest, **line.tools, "tecpatl": line.tecpatl_version}


def _judge(case: Case) -> Rejudgement:
    judged = judge(case.task, case.verilog, spec_level=case.spec_level)
    judgement = judged.to_json()
    return Rejudgement(
        schema_version=1,
        run_id=case.run_id,
        attempt=case.attempt,
        time=now(),
        task=case.task.name,
        task_hash=case.task.content_hash,
        tools=tool_versions(),
        tecpatl_version=__version__,
        previous_verdict=case.verdict,
        previous_label=case.label,
        verdict=judgement["verdict"],
        label=judgement["label"],
        feedback=judgement["feedback"],
        gates=tuple(judgement["gates"]),
        assurance=judged.assurance,
        previous_assurance=case.assurance,
        judge_digest=judge_digest(),
    )
