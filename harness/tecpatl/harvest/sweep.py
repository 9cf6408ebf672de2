"""One shard of a sweep: what it owes, read from its plan and the traces. It calls no model."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from tecpatl.dataset.reader import OnDamage, read_runs
from tecpatl.dataset.records import Attempt, Charge
from tecpatl.dataset.run import Run
from tecpatl.dataset.spending import read_charges
from tecpatl.errors import InputError
from tecpatl.harvest.checked_models import CheckedModels, check_models
from tecpatl.harvest.plan import Plan
from tecpatl.harvest.slots import Shard, Slot, in_fair_order, is_finished, plan_slots, runs_by_slot
from tecpatl.harvest.starts import ESCALATION, escalation_start
from tecpatl.models.protocol import Message
from tecpatl.tasks.suite import load_designs, load_task
from tecpatl.tasks.task import Task


@dataclass(frozen=True)
class Sweep:
    id: str
    plan: Plan
    shard: Shard
    traces: Path
    models: CheckedModels
    tasks: dict[str, Task]
    slots: tuple[Slot, ...]
    """This shard's, for the models that can run."""
    earlier: tuple[Run, ...]
    """What the traces hold under this id, from any shard."""
    charges: tuple[Charge, ...] = ()
    """What those runs spent beside their attempts."""
    dealt_to: Mapping[Slot, int] = field(default_factory=dict)
    """Every slot of the plan, and the index of its shard."""
    workspaces: Path | None = None
    """Where to keep those of agents' commands."""

    def own(self, runs: Iterable[Run]) -> list[Run]:
        """The runs in this shard's slots, and their escalations."""
        runs, slots = list(runs), set(self.slots)
        direct = [run for run in runs if Slot.of(run.head) in slots]
        ids = {run.head.run_id for run in direct}
        return direct + [run for run in runs if run.head.start and run.head.start.source in ids]

    def escalation(self, run: Run) -> Slot | None:
        head, stronger = run.head, self.models.stronger
        if not stronger or stronger.name == head.model or not escalation_start(run):
            return None
        return Slot.of(head)._replace(model=stronger.name, origin=ESCALATION, source=head.run_id)

    def owed(self, runs: Iterable[Run]) -> list[Slot]:
        """Every slot, with the escalations that these runs call for."""
        filled = runs_by_slot(runs)
        stuck = (self.escalation(filled[slot]) for slot in self.slots if slot in filled)
        return [*filter(None, stuck), *self.slots]

    def to_do(self) -> list[Slot]:
        """Interrupted runs first. Errors last, so that one that recurs holds up no other."""
        filled = runs_by_slot(self.earlier)
        unfinished = [s for s in self.owed(self.earlier) if not is_finished(filled.get(s))]
        return sorted(unfinished, key=lambda s: 1 if s not in filled else 2 if filled[s].end else 0)

    def allowance_usd(self) -> float | None:
        """What this shard may still spend. The budget is the whole sweep's, over all its starts.

        Shards cannot see each other at work, so their allowances add up to what is left, and
        none changes as the others spend theirs.
        """
        if (budget := self.plan.budget_usd) is None:
            return None
        spent, shards = self._spent_by_shard(), self.shard.count
        budget -= spent.pop(None, 0.0)
        # What a shard has spent beyond an even share comes out of the others' shares.
        for usd in sorted(spent.values(), reverse=True):
            if shards > 1 and usd > budget / shards:
                budget, shards = budget - usd, shards - 1
        return max(0.0, budget / shards - spent.get(self.shard.index, 0.0))

    def _spent_by_shard(self) -> dict[int | None, float]:
        """None has what no slot accounts for, such as the runs of a task that has changed."""
        heads = [run.head for run in self.earlier]
        shard_of = {head.run_id: self.dealt_to.get(Slot.of(head)) for head in heads}
        for head in heads:
            if head.start and head.origin == ESCALATION:
                shard_of[head.run_id] = shard_of.get(head.start.source)
        spent: dict[int | None, float] = defaultdict(float)
        for run in self.earlier:
            costs = (self._cost(run.head.model, a) for a in run.attempts if a.billed)
            spent[shard_of[run.head.run_id]] += sum(costs)
        for charge in self.charges:
            spent[shard_of.get(charge.purpose.run_id or "")] += charge.usd or 0.0
        return spent

    def _cost(self, name: str, attempt: Attempt) -> float:
        """An older trace does not say what the worst case was, so today's stands for it."""
        checked = self.models.ready.get(name)
        if attempt.usd is not None or not (checked and checked.model):
            return attempt.usd or 0.0
        prompt = [Message("user", message["content"]) for message in attempt.prompt]
        return checked.model.worst_case_usd(prompt) or 0.0


def prepare(
    plan: Plan,
    sweep_id: str,
    shard: Shard,
    traces: Path,
    on_damage: OnDamage,
    *,
    require_keys: bool = False,
) -> Sweep:
    tasks: dict[str, Task] = {}
    for task in [*map(load_task, plan.tasks)] or load_designs():
        if tasks.setdefault(task.name, task).folder != task.folder:
            raise InputError(f"Two task folders are both named {task.name}. Sweep them apart.")
    models = check_models(plan, require_keys=require_keys)
    names = [checked.name for checked in models.swept]
    dealt_to = shard.deal(plan_slots(plan, names, [*tasks.values()]))
    ours = (slot for slot, index in dealt_to.items() if index == shard.index)
    ready = models.ready
    slots = tuple(in_fair_order((slot for slot in ours if slot.model in ready), sweep_id))
    # First, or a cost that another shard moves into a trace meanwhile would be in neither.
    charges = tuple(sweep_charges(traces, sweep_id, on_damage))
    runs = read_runs([traces] if traces.exists() else [], on_damage)
    earlier = tuple(run for run in runs if run.head.sweep_id == sweep_id)
    for head in (run.head for run in earlier):
        if head.model in ready and head.mode != ready[head.model].plan.mode:
            raise InputError(
                f"The sweep {sweep_id} ran {head.model} in {head.mode} mode. Resume it so, or "
                "choose a new --id."
            )
    return Sweep(sweep_id, plan, shard, traces, models, tasks, slots, earlier, charges, dealt_to)


def sweep_charges(traces: Path, sweep_id: str, on_damage: OnDamage) -> list[Charge]:
    return [c for c in read_charges([traces], on_damage) if c.purpose.budget_id == sweep_id]
