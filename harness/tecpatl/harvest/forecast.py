"""What a sweep is likely to cost, for `--dry-run`."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from statistics import fmean

from tecpatl.agent.plan import RunPlan
from tecpatl.agent.tools import first_prompt
from tecpatl.dataset.reader import read_runs
from tecpatl.dataset.records import Mode
from tecpatl.errors import InputError
from tecpatl.harvest.checked_models import CheckedModel
from tecpatl.harvest.slots import Slot, is_finished
from tecpatl.harvest.sweep import Sweep
from tecpatl.models.providers import find_route

RUNS_TO_LEARN_FROM = 5
# The guess for a model with too few traces.
ATTEMPTS, REPLY_TOKENS, BYTES_PER_TOKEN = 2, 1500, 3


@dataclass(frozen=True)
class Forecast:
    model: str
    runs: int
    """Still to do. Most escalations are not known until they happen."""
    likely_usd: float | None
    basis: str
    """`free`, `traces`, `guess`, `unknown price` or, for an agent's command, `not metered`."""
    reserved_usd: float | None
    """The worst case of its largest first call, which the budget must have room for."""


def forecast(sweep: Sweep) -> list[Forecast]:
    costs = defaultdict(list)
    for run in read_runs([sweep.traces] if sweep.traces.exists() else [], lambda _: None):
        if is_finished(run) and run.end and run.end.cost_usd:
            costs[run.head.model, run.head.mode].append(run.end.cost_usd)
    to_do = sweep.to_do()
    return [
        _forecast(
            sweep, checked, [s for s in to_do if s.model == name], costs[name, checked.plan.mode]
        )
        for name, checked in sorted(sweep.models.ready.items())
    ]


def require_room(sweep: Sweep, forecasts: Iterable[Forecast]) -> None:
    """A model that no shard can afford to call would leave a harvest that passes with no runs."""
    budget, shards = sweep.plan.budget_usd, sweep.shard.count
    dearest = max(forecasts, key=lambda forecast: forecast.reserved_usd or 0.0)
    needed = (dearest.reserved_usd or 0.0) * shards
    if budget is not None and needed > budget:
        raise InputError(
            f"The budget is too small for one call to {dearest.model}"
            f"{f' in each of {shards} shards' * (shards > 1)}.\n"
            f"Raise it to over ${needed:.2f}, use fewer shards, or lower the model's max_tokens."
        )


def _forecast(
    sweep: Sweep, checked: CheckedModel, slots: list[Slot], costs: list[float]
) -> Forecast:
    name, model, runs = checked.name, checked.model, len(slots)
    if checked.plan.mode == Mode.AGENT:
        return Forecast(name, runs, None, "not metered", None)
    if model is None or not model.billed:
        return Forecast(name, runs, 0.0, "free", 0.0)
    if checked.has_no_price:
        return Forecast(name, runs, None, "unknown price", None)
    cells = {(slot.task, slot.spec_level) for slot in sweep.slots}
    run = partial(RunPlan, max_attempts=sweep.plan.max_attempts, mode=checked.plan.mode)
    prompts = {cell: first_prompt(run(sweep.tasks[cell[0]], cell[1])) for cell in cells}
    reserved = max((model.worst_case_usd(p) or 0.0 for p in prompts.values()), default=0.0)
    if len(costs) >= RUNS_TO_LEARN_FROM:
        return Forecast(name, runs, round(runs * fmean(costs), 6), "traces", round(reserved, 6))
    price = find_route(checked.plan.name, checked.plan.settings).price
    assert price is not None
    size = sum(len(m.content) for slot in slots for m in prompts[slot.task, slot.spec_level])
    reply = min(REPLY_TOKENS, checked.plan.max_tokens or REPLY_TOKENS)
    first_calls = price.cost_usd(size // BYTES_PER_TOKEN, runs * reply)
    plans = [run(sweep.tasks[slot.task]) for slot in slots]
    # A run of a challenge goes on after a pass.
    calls = sum(p.attempts if p.task.challenge else min(ATTEMPTS, p.attempts) for p in plans)
    likely = first_calls * calls / max(runs, 1)
    return Forecast(name, runs, round(likely, 6), "guess", round(reserved, 6))
