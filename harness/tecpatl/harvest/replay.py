"""Ask for the repair of the same failures under several styles of feedback. It writes nothing."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tecpatl.agent.plan import seed_of
from tecpatl.agent.prompts import prompt
from tecpatl.agent.reply import judge_reply
from tecpatl.dataset.estimates import Estimate, wilson
from tecpatl.dataset.records import Start
from tecpatl.dataset.run import Run
from tecpatl.errors import HarnessError, InputError
from tecpatl.gates.judge import judge
from tecpatl.gates.result import Verdict
from tecpatl.harvest.meter import Budget, Meter, Metered, Stopped, Turnstile
from tecpatl.harvest.paired import Pair, compare
from tecpatl.harvest.plan import Plan
from tecpatl.harvest.roster import for_one_run, muster
from tecpatl.harvest.starts import is_rejection
from tecpatl.harvest.styles import STYLES
from tecpatl.models.protocol import Model, ProviderError
from tecpatl.models.registry import open_model
from tecpatl.tasks.suite import load_task, task_folders
from tecpatl.tasks.task import Task
from tecpatl.tools.parallel import cores, in_parallel
from tecpatl.tools.process import scratch_folder


@dataclass(frozen=True)
class Failure:
    task: Task
    spec_level: str
    verilog: str
    run_id: str
    attempt: int
    label: str | None

    @property
    def key(self) -> tuple[str, str, str]:
        return self.task.content_hash, self.spec_level, self.verilog


@dataclass(frozen=True)
class Trial:
    task: str
    run_id: str
    attempt: int
    label: str | None
    verdicts: dict[str, str]
    """Of the reply, by style."""


@dataclass(frozen=True)
class Rate:
    style: str
    repaired: int
    rate: Estimate


@dataclass(frozen=True)
class Replay:
    model: str
    scripted: bool
    rates: list[Rate]
    pairs: list[Pair]
    trials: list[Trial]
    left_out: dict[str, int]
    spent_usd: float
    stopped: str | None


def choose_failures(
    runs: Iterable[Run], labels: Collection[str], limit: int, seed: int, tasks: Path | None = None
) -> tuple[list[Failure], Counter[str]]:
    """A seeded sample, and the counts of what was left out.

    A run gives one failure at most, and a design counts once, to keep the trials independent.
    """
    known, load = task_folders(tasks), cache(lambda name: load_task(name, tasks))
    found: dict[tuple[str, str, str], Failure] = {}
    left_out: Counter[str] = Counter()
    for run in runs:
        head = run.head
        rejected = [
            (number, design)
            for number, design in run.designs.items()
            if is_rejection(design.verdict) and (not labels or design.label in labels)
        ]
        if not rejected:
            continue
        if head.task not in known or load(head.task).content_hash != head.task_hash:
            left_out["its task has changed, or is not here"] += 1
            continue
        number, design = rejected[0]
        source = design.verilog or ""
        failure = Failure(
            load(head.task), head.spec_level, source, head.run_id, number, design.label
        )
        if found.setdefault(failure.key, failure) is not failure:
            left_out["the same design as another"] += 1
    if not found:
        why = "".join(f" {count} left out: {reason}." for reason, count in left_out.items())
        raise InputError(f"There is no rejected design to replay.{why}\nA sweep records some.")
    return sorted(found.values(), key=lambda f: seed_of(seed, *f.key))[:limit], left_out


class _LeftOut(Exception):
    """A failure counts under every style or under none."""


def replay(
    failures: Sequence[Failure],
    plan: Plan,
    styles: Sequence[str],
    *,
    seed: int = 0,
    jobs: int | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Replay:
    """`plan` gives the model, the budget and the concurrency."""
    roster = muster(plan)
    (entrant,) = roster.swept
    calls, jobs = roster.concurrency[entrant.provider], jobs or cores()
    meter = Meter(Budget(plan.budget_usd), {entrant.provider: Turnstile(calls)})
    gates = Turnstile(jobs)
    trials: list[Trial] = []
    left_out: Counter[str] = Counter()
    with open_model(entrant.plan.name, entrant.plan.settings) as model:

        def attempt(ticket: int) -> Trial | str:
            def metered() -> Model:
                return Metered(for_one_run(entrant, model), meter, ticket)

            try:
                meter.check(entrant.name)
                return _trial(failures[ticket], styles, metered, gates, ticket, seed)
            except Stopped:
                return "the replay was stopped first"
            except ProviderError as error:
                return f"a call failed: {error}"
            except _LeftOut as reason:
                return str(reason)

        results = in_parallel(attempt, range(len(failures)), calls + jobs)
        for done, result in enumerate(results, 1):
            if isinstance(result, Trial):
                trials.append(result)
            else:
                left_out[result] += 1
            on_progress(done, len(failures))
    if not trials:
        reason = meter.stopped.get(entrant.name) or left_out.most_common(1)[0][0]
        raise HarnessError(f"No failure could be replayed: {reason}")
    repairs = [{s: verdict == Verdict.PASS for s, verdict in t.verdicts.items()} for t in trials]
    counts = {style: sum(repaired[style] for repaired in repairs) for style in styles}
    return Replay(
        model=entrant.name,
        scripted=model.scripted,
        rates=[Rate(s, n, wilson(n / len(trials), len(trials))) for s, n in counts.items()],
        pairs=compare(styles, repairs),
        trials=trials,
        left_out=dict(left_out),
        spent_usd=meter.budget.spent_usd,
        stopped=meter.stopped.get(entrant.name),
    )


def _trial(
    failure: Failure,
    styles: Sequence[str],
    metered: Callable[[], Model],
    gates: Turnstile,
    ticket: int,
    seed: int,
) -> Trial:
    task, level, verilog = failure.task, failure.spec_level, failure.verilog
    # Traces keep no logs, and every style must describe the same judgement.
    with gates.turn(ticket), scratch_folder() as kept:
        judgement = judge(task, verilog, spec_level=level, keep=kept if "raw" in styles else None)
        if not is_rejection(judgement.verdict):
            raise _LeftOut(f"the recorded design is now {judgement.verdict}")
        feedback = {style: STYLES[style](judgement, kept) for style in styles}
    verdicts = {}
    for style, text in feedback.items():
        start = Start(source="", verilog=verilog, verdict="", label=None, feedback=text)
        reply = metered().complete(prompt(task, level, [start]), seed=seed_of(seed, *failure.key))
        with gates.turn(ticket):
            _, judged = judge_reply(
                task, reply.text, truncated=reply.truncated, rejected=verilog, spec_level=level
            )
        if judged.verdict in (Verdict.ERROR, Verdict.UNDECIDED):
            raise _LeftOut(f"a reply was {judged.verdict}")
        verdicts[style] = judged.verdict.value
    return Trial(task.name, failure.run_id, failure.attempt, failure.label, verdicts)
