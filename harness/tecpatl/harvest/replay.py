"""Ask for the repair of the same failures under several styles of feedback."""

import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from tecpatl.agent.plan import seed_of
from tecpatl.agent.prompts import prompt
from tecpatl.agent.reply import judge_reply, storable
from tecpatl.dataset.estimates import Estimate, wilson
from tecpatl.dataset.reader import OnDamage
from tecpatl.dataset.records import Line, Purpose, Start
from tecpatl.dataset.spending import Ledger, new_ledger, read_charges, total_usd
from tecpatl.errors import HarnessError
from tecpatl.gates.judge import judge
from tecpatl.gates.result import Judgement, Status, Verdict
from tecpatl.harvest.checked_models import CheckedModel, check_models, for_one_run
from tecpatl.harvest.meter import BUDGET, Budget, Meter, Metered, PrioritySemaphore, Stopped
from tecpatl.harvest.paired import Pair, compare
from tecpatl.harvest.plan import Plan
from tecpatl.harvest.reply_cache import ReplyCache, open_cache
from tecpatl.harvest.sample import Failure
from tecpatl.harvest.starts import is_rejection
from tecpatl.harvest.styles import STYLES, deciding_gate
from tecpatl.models.protocol import Model, ProviderError, Reply
from tecpatl.models.registry import open_model
from tecpatl.tools.parallel import cores, in_parallel
from tecpatl.tools.process import scratch_folder

_NOT_OURS = (
    "{place} is not a replay's answer: {error}.\n"
    "Give --keep a new file, or one that a replay wrote."
)


@dataclass(frozen=True)
class Trial:
    task: str
    run_id: str
    attempt: int
    label: str | None
    verdicts: dict[str, str]
    """Of the reply, by style."""
    past_the_gate: list[str]
    """The styles whose reply passed the gate that had rejected the design."""


@dataclass(frozen=True)
class Rate:
    style: str
    repaired: int
    rate: Estimate
    past_the_gate: int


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
    earlier_usd: float = 0.0
    """What earlier starts with the same `keep` took from the budget."""


class Repair(Line, frozen=True, kw_only=True, tag="replayed"):
    """A line of the `keep` file: a reply to one failure under one style, and its verdict."""

    call: str
    """A digest of the model's name and server, its settings, the seed and the prompt."""
    model: str
    task: str
    spec_level: str
    run_id: str
    attempt: int
    failure_label: str | None
    style: str
    request: str
    """The prompt's user message."""
    reply: str
    truncated: bool
    verdict: str
    label: str | None


class _LeftOut(Exception):
    """A failure counts under every style or under none."""


def replay(
    failures: Sequence[Failure],
    plan: Plan,
    styles: Sequence[str],
    *,
    seed: int = 0,
    jobs: int | None = None,
    keep: Path | None = None,
    traces: Path = Path("traces"),
    on_damage: OnDamage = lambda _: None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Replay:
    """`plan` gives the model, the budget and the concurrency. Charges go in `traces`."""
    models = check_models(plan)
    (checked,) = models.swept
    calls, jobs = models.concurrency[checked.provider], jobs or cores()
    budget_id = _digest(str(keep.resolve()), checked.name) if keep else None
    trials: list[Trial] = []
    left_out: Counter[str] = Counter()
    with (
        open_cache(keep, Repair, _NOT_OURS) as cache,
        open_model(checked.plan.name, checked.plan.settings) as model,
        new_ledger(traces) as ledger,
    ):
        charges = read_charges([traces], on_damage) if budget_id else []
        earlier_usd = total_usd(c for c in charges if c.purpose.budget_id == budget_id)
        meter = Meter(
            Budget(plan.budget_usd, earlier_usd), {checked.provider: PrioritySemaphore(calls)}
        )
        bench = _Bench(
            checked, model, meter, PrioritySemaphore(jobs), cache, seed, ledger, budget_id
        )

        def attempt(ticket: int) -> Trial | str:
            try:
                # What is paid for still counts after a stop.
                if all(kept.run_id != failures[ticket].run_id for kept in cache.replies):
                    meter.check(checked.name)
                return bench.trial(failures[ticket], styles, ticket)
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
        reason = meter.stopped.get(checked.name) or left_out.most_common(1)[0][0]
        if reason == BUDGET and earlier_usd:
            reason += f". Earlier starts with {keep} spent ${earlier_usd:.2f} of it."
        raise HarnessError(f"No failure could be replayed: {reason}")
    repairs = [{s: verdict == Verdict.PASS for s, verdict in t.verdicts.items()} for t in trials]
    return Replay(
        model=checked.name,
        scripted=model.scripted,
        rates=[_rate(style, trials) for style in styles],
        pairs=compare(styles, repairs),
        trials=trials,
        left_out=dict(left_out),
        spent_usd=meter.budget.spent_usd,
        stopped=meter.stopped.get(checked.name),
        earlier_usd=earlier_usd,
    )


def _rate(style: str, trials: Sequence[Trial]) -> Rate:
    repaired = sum(trial.verdicts[style] == Verdict.PASS for trial in trials)
    past = sum(style in trial.past_the_gate for trial in trials)
    return Rate(style, repaired, wilson(repaired / len(trials), len(trials)), past)


@dataclass(frozen=True)
class _Bench:
    """What all the trials of a replay share."""

    checked: CheckedModel
    model: Model
    meter: Meter
    gates: PrioritySemaphore
    cache: ReplyCache[Repair]
    seed: int
    ledger: Ledger
    budget_id: str | None

    def trial(self, failure: Failure, styles: Sequence[str], ticket: int) -> Trial:
        task, level, verilog = failure.task, failure.spec_level, failure.verilog
        # Traces keep no logs, and every style must describe the same judgement.
        with self.gates.turn(ticket), scratch_folder() as kept:
            keep = kept if "raw" in styles else None
            judgement = judge(task, verilog, spec_level=level, keep=keep)
            if not is_rejection(judgement.verdict):
                raise _LeftOut(f"the recorded design is now {judgement.verdict}")
            feedback = {s: STYLES[s](judgement, kept) for s in styles}
        gate = deciding_gate(judgement).name
        replies = {s: self._repair(failure, s, feedback[s], ticket) for s in styles}
        verdicts = {style: reply.verdict.value for style, reply in replies.items()}
        past = [style for style, reply in replies.items() if _passes(reply, gate)]
        return Trial(task.name, failure.run_id, failure.attempt, failure.label, verdicts, past)

    def _repair(self, failure: Failure, style: str, feedback: str, ticket: int) -> Judgement:
        start = Start(source="", verilog=failure.verilog, verdict="", label=None, feedback=feedback)
        messages = prompt(failure.task, failure.spec_level, [start])
        checked, seed = self.checked, seed_of(self.seed, *failure.key)
        settings = checked.plan.settings
        others = [item for item in settings.sampling.items() if item[0] != "temperature"]
        sampling = settings.temperature, settings.max_tokens, settings.reasoning_effort, *others
        who = f"{checked.name} at {settings.api_base}" if settings.api_base else checked.name
        call = _digest(who, sampling, seed, messages)
        # Two styles that make the same prompt share its reply.
        if earlier := [kept for kept in self.cache.replies if kept.call == call]:
            reply = Reply(earlier[0].reply, truncated=earlier[0].truncated)
        else:
            metered = Metered(for_one_run(checked, self.model), self.meter, ticket)
            purpose = Purpose(
                kind="replay",
                suite=failure.task.suite,
                task=failure.task.name,
                task_hash=failure.task.content_hash,
                spec_level=failure.spec_level,
                model=checked.name,
                budget_id=self.budget_id,
            )
            reply, _ = self.ledger.ask(metered, messages, seed, purpose)
        text = storable(reply.text)
        with self.gates.turn(ticket):
            _, judged = judge_reply(
                failure.task,
                text,
                truncated=reply.truncated,
                rejected=failure.verilog,
                spec_level=failure.spec_level,
            )
        repair = Repair(
            schema_version=1,
            call=call,
            model=checked.name,
            task=failure.task.name,
            spec_level=failure.spec_level,
            run_id=failure.run_id,
            attempt=failure.attempt,
            failure_label=failure.label,
            style=style,
            request=messages[-1].content,
            reply=text,
            truncated=reply.truncated,
            verdict=judged.verdict.value,
            label=judged.label and judged.label.value,
        )
        if repair != {kept.style: kept for kept in earlier}.get(style):
            self.cache.add(repair)
        if judged.verdict in (Verdict.ERROR, Verdict.UNDECIDED):
            raise _LeftOut(f"a reply was {judged.verdict}")
        return judged


def _digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:16]


def _passes(judgement: Judgement, name: str) -> bool:
    return any(gate.name == name and gate.status == Status.PASS for gate in judgement.gates)
