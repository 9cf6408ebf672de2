"""Run a sweep's slots. Each model has its own threads, so a paused one holds up no other."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from itertools import count
from multiprocessing.pool import ThreadPool
from pathlib import Path
from queue import SimpleQueue

from filelock import FileLock, Timeout

from tecpatl.agent import loop, tool_loop
from tecpatl.agent.episode import Watcher, new_run
from tecpatl.agent.plan import Named, RunPlan, seed_of
from tecpatl.agent.tools import first_prompt
from tecpatl.dataset.records import Attempt, Mode, Start
from tecpatl.dataset.run import Run
from tecpatl.errors import HarnessError, InputError
from tecpatl.gates.result import Status, Verdict
from tecpatl.gates.sim import simulate_reference
from tecpatl.gates.tapeout.gate import require_passable
from tecpatl.harvest.agent_command import AgentCommand
from tecpatl.harvest.checked_models import CheckedModel, for_one_run
from tecpatl.harvest.meter import (
    BUDGET,
    DEADLINE,
    FAILURES_IN_A_ROW,
    Budget,
    Meter,
    Metered,
    PrioritySemaphore,
    Stopped,
)
from tecpatl.harvest.slots import Shard, Slot, is_resumable, runs_by_slot
from tecpatl.harvest.starts import MUTANT, escalation_start, mutant_start
from tecpatl.harvest.sweep import Sweep, sweep_charges
from tecpatl.harvest.tally import Tally, tally
from tecpatl.models.protocol import Model, ProviderError, Reply
from tecpatl.models.registry import open_model
from tecpatl.tools.cache import cache_dir
from tecpatl.tools.eda import tool_versions
from tecpatl.tools.limits import Limits
from tecpatl.tools.parallel import cores


@dataclass(frozen=True)
class Progress:
    done: int
    total: int
    passed: int
    spent_usd: float
    run: Run | None = None
    """The one that has just ended."""


@dataclass(frozen=True)
class SweepResult:
    tallies: list[Tally]
    """Of this shard, with what it did on earlier starts."""
    new_runs: int
    spent_usd: float
    stopped: dict[str, str]
    """By model."""
    broken_tasks: dict[str, str]
    outages: dict[str, str]
    """By model: the outage that it was stopped in, or the last of those that used up the budget."""
    fell_short: bool
    """A provider, a task or a tool did."""


@contextmanager
def exclusive(traces: Path, sweep_id: str, shard: Shard) -> Iterator[None]:
    """Hold this from before the traces are read: two processes would fill each slot twice."""
    folder = cache_dir() / "locks" / f"sweep-{seed_of(str(traces.resolve()), sweep_id)}"

    def hold(part: Shard) -> AbstractContextManager[object]:
        try:
            return FileLock(folder / f"{part.index}-{part.count}").acquire(blocking=False)
        except Timeout:
            rival = f", as shard {part}, which shares runs with {shard}" * (part != shard)
            raise InputError(f"The sweep {sweep_id} is already running here{rival}.") from None

    with hold(shard):
        for other in {Shard.parse(lock.name.replace("-", "/")) for lock in folder.glob("*-*")}:
            if other != shard and other.overlaps(shard):
                with hold(other):
                    pass
        yield


def run_sweep(
    sweep: Sweep,
    *,
    jobs: int | None = None,
    deadline: float = math.inf,
    on_progress: Callable[[Progress], None] = lambda _: None,
) -> SweepResult:
    """`deadline` is by `time.monotonic`. Calls in flight by then are still judged and kept."""
    tool_versions()  # a missing tool should cost no call
    with ExitStack() as stack:
        scheduler = _Scheduler(sweep, jobs or cores(), deadline, stack)
        try:
            return scheduler.run(on_progress)
        except BaseException:
            scheduler.meter.interrupted = True
            raise


class _Scheduler:
    def __init__(self, sweep: Sweep, jobs: int, deadline: float, stack: ExitStack) -> None:
        limits = sweep.models.concurrency
        providers = {provider: PrioritySemaphore(limit) for provider, limit in limits.items()}
        self.meter = Meter(Budget(sweep.allowance_usd()), providers, deadline)
        self.gates = PrioritySemaphore(jobs)
        self.runs = {run.head.run_id: run for run in sweep.own(sweep.earlier)}
        self._sweep, self._stack = sweep, stack
        self._earlier = runs_by_slot(sweep.earlier)
        self._models: dict[str, Model] = {}
        # Enough to keep the calls and the cores busy together. More would only pile up replies.
        self._pools = {
            name: stack.enter_context(ThreadPool(limits[checked.provider] + 2 * jobs))
            for name, checked in sweep.models.ready.items()
        }
        self._tickets = count()
        self._results: SimpleQueue[Run | BaseException | None] = SimpleQueue()
        self._mutant_start = cache(
            lambda task, name, level: mutant_start(sweep.tasks[task], name, level)
        )
        self._sound_tasks: set[str] = set()
        self._broken_tasks: dict[str, str] = {}
        self._void: set[Slot] = set()
        self._gate_errors: Counter[tuple[str, str | None]] = Counter()

    def run(self, on_progress: Callable[[Progress], None]) -> SweepResult:
        sweep, budget = self._sweep, self.meter.budget
        total = waiting = sum(map(self._submit, sweep.to_do()))
        done = passed = 0
        on_progress(Progress(done, total, passed, 0.0))
        while waiting:
            run, waiting = self._results.get(), waiting - 1
            if isinstance(run, BaseException):
                raise run
            if run is None:
                continue
            self.runs[run.head.run_id] = run
            slot = sweep.escalation(run)
            if slot and self._submit(slot):
                total, waiting = total + 1, waiting + 1
            done, passed = done + 1, passed + (run.verdict == Verdict.PASS)
            on_progress(Progress(done, total, passed, budget.spent_usd, run))
        runs = [*self.runs.values()]
        owed = (slot for slot in sweep.owed(runs) if slot not in self._void)
        rows = tally(runs, owed, sweep_charges(sweep.traces, sweep.id, lambda _: None))
        meter, broken = self.meter, self._broken_tasks
        outages = {
            model: str(outage)
            for model, outage in meter.outages.items()
            if meter.stopped.get(model) in (BUDGET, DEADLINE)
        } | {model: str(outage) for model, outage in meter.costly_outages.items()}
        fell_short = meter.fell_short or bool(broken) or any(row.errors for row in rows)
        return SweepResult(rows, done, budget.spent_usd, meter.stopped, broken, outages, fell_short)

    def note_verdict(self, task: str, attempt: Attempt) -> None:
        """Ask for no more replies that cannot be judged, of one task or of any.

        Each gate has its own count: while Yosys is broken, wrong designs still get their verdicts.
        """
        errors = self._gate_errors
        for gate in attempt.gates:
            everywhere, here = (gate["name"], None), (gate["name"], task)
            if gate["status"] in (Status.PASS, Status.FAIL):
                errors[everywhere] = errors[here] = 0
            elif gate["status"] == Status.ERROR:
                errors.update([everywhere, here])
                why = f"{FAILURES_IN_A_ROW} designs in a row could not be judged. "
                why += attempt.feedback or ""
                if errors[everywhere] >= FAILURES_IN_A_ROW:
                    for model in self._pools:
                        self.meter.stopped.setdefault(model, why)
                elif errors[here] >= FAILURES_IN_A_ROW:
                    self._broken_tasks.setdefault(task, why)

    def _submit(self, slot: Slot) -> bool:
        checked = self._sweep.models.ready[slot.model]
        try:
            self.meter.check(slot.model)
            if slot.model not in self._models and checked.plan.mode != Mode.AGENT:
                opening = open_model(checked.plan.name, checked.plan.settings)
                self._models[slot.model] = checked.model or self._stack.enter_context(opening)
        except HarnessError as error:
            self.meter.stopped[slot.model] = str(error)
            return False
        except Stopped:
            return False
        report = self._results.put
        self._pools[slot.model].apply_async(self._fill, [slot], {}, report, report)
        return True

    def _fill(self, slot: Slot) -> Run | None:
        """Take a slot's run to its end. None where it was stopped, or had no way to begin."""
        sweep, ticket = self._sweep, next(self._tickets)
        task, checked = sweep.tasks[slot.task], sweep.models.ready[slot.model]
        earlier = self._earlier.get(slot)
        earlier = earlier if earlier and is_resumable(earlier) else None
        watcher = _Turns(self, ticket, slot.task)
        try:
            self.meter.check(slot.model)
            plan = RunPlan(
                *(task, slot.spec_level, sweep.plan.max_attempts, sweep.id, slot.sample),
                origin=slot.origin,
                start=self._start(slot, ticket),
                mode=checked.plan.mode,
            )
            if plan.mode == Mode.AGENT:
                return self._run_agent(checked, plan, earlier, watcher, ticket)
            so_far = len(earlier.attempts) if earlier else 0
            opened = for_one_run(checked, self._models[slot.model], so_far)
            resume = tool_loop.resume if plan.mode == Mode.TOOLS else loop.resume
            with Metered(opened, self.meter, ticket) as model:
                if not earlier:
                    model.admit(first_prompt(plan))
                return resume(earlier or new_run(plan, model, sweep.traces), task, model, watcher)
        except Stopped:
            if watcher.run:
                self.runs[watcher.run.head.run_id] = watcher.run
            return None

    def _run_agent(
        self,
        checked: CheckedModel,
        plan: RunPlan,
        earlier: Run | None,
        watcher: Watcher,
        ticket: int,
    ) -> Run:
        meter, name = self.meter, checked.name
        command = AgentCommand(
            checked.plan.agent or "", checked.plan.timeout, self._sweep.workspaces
        )
        with meter.providers[checked.provider].turn(ticket):
            meter.check(name)
            watcher.asking(run := earlier or new_run(plan, Named.of(name), self._sweep.traces))
            run = command.play(run, plan.task, watcher, partial(meter.check, name))
            if run.attempts:
                meter.failures[name] = 0
            elif run.end and run.end.reason:
                meter.note_failure(name, ProviderError(run.end.reason))
        return run

    def _start(self, slot: Slot, ticket: int) -> Start | None:
        """Also checks the task: one that is broken should cost no call."""
        try:
            if slot.task not in self._sound_tasks and slot.task not in self._broken_tasks:
                with self.gates.turn(ticket):
                    simulate_reference(self._sweep.tasks[slot.task], Limits())
                    require_passable(self._sweep.tasks[slot.task])
                self._sound_tasks.add(slot.task)
            if slot.task in self._broken_tasks:
                raise Stopped
            if slot.origin != MUTANT:
                return escalation_start(self.runs[slot.source]) if slot.source else None
            with self.gates.turn(ticket):
                start: Start | None = self._mutant_start(slot.task, slot.source, slot.spec_level)
        except HarnessError as error:
            self._broken_tasks[slot.task] = str(error)
            raise Stopped from error
        if start is None:
            self._void.add(slot)
            raise Stopped
        return start


class _Turns(Watcher):
    def __init__(self, scheduler: _Scheduler, ticket: int, task: str) -> None:
        self.run: Run | None = None
        self._scheduler, self._ticket, self._task = scheduler, ticket, task

    def asking(self, run: Run) -> None:
        self.run = run

    def recorded(self, attempt: Attempt) -> None:
        self._scheduler.note_verdict(self._task, attempt)

    @contextmanager
    def judging(self, reply: Reply) -> Iterator[None]:
        with self._scheduler.gates.turn(self._ticket):
            yield
        # Our exit takes the tools' folders from under them, so that verdict cannot be trusted.
        if self._scheduler.meter.interrupted:
            raise Stopped
