"""How far a cost moves when the design does not really change."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from tecpatl.errors import HarnessError
from tecpatl.gates.cost.gate import recipe_for
from tecpatl.gates.cost.recipe import Recipe
from tecpatl.gates.job import Job
from tecpatl.gates.result import Cost, GateResult
from tecpatl.gates.slang.client import parse
from tecpatl.tasks.record import LEAST_NOISE
from tecpatl.tasks.task import FULL, Task
from tecpatl.tools.limits import Limits
from tecpatl.validation.rewrites import renamed, turned_round

RENAMED = "renamed and reordered"
SHUFFLES = 4


@dataclass(frozen=True)
class Sample:
    change: str
    area_um2: float
    period_ns: float
    cost: float


@dataclass(frozen=True)
class Noise:
    samples: tuple[Sample, ...]
    """The design as it was written comes first."""

    @property
    def spread(self) -> float:
        costs = [sample.cost for sample in self.samples]
        return max(LEAST_NOISE, round(max(costs) / min(costs) - 1, 4))

    def by_renaming(self, measure: str) -> float:
        values = [getattr(s, measure) for s in self.samples if s.change == RENAMED]
        return float(max(abs(value / getattr(self.samples[0], measure) - 1) for value in values))

    def to_json(self) -> dict[str, Any]:
        return {"spread": self.spread, "samples": [*map(vars, self.samples)]}


def measure_noise(task: Task, source: str, cost: Cost) -> Noise:
    """`cost` is what the score gate gave this source. No rewrite changes its cycles."""
    assert task.challenge is not None
    job, samples = Job(task, source, FULL, Limits()), []
    known = {_recipe(job).digest: (cost.area_um2, cost.period_ns)}
    for change, recipe in _variants(job):
        if recipe.digest not in known:
            built = recipe.build(job.limits)
            known[recipe.digest] = built.area, built.period
        area, period = known[recipe.digest]
        value = task.challenge.cost_of({"area": area, "period": period, "cycles": cost.cycles})
        samples.append(Sample(change, area, period, value))
    return Noise((Sample("as written", cost.area_um2, cost.period_ns, cost.value), *samples))


def _variants(job: Job) -> Iterator[tuple[str, Recipe]]:
    task = job.task
    text = parse(job.unit, task.module, job.limits).for_synthesis
    whole = replace(job, task=replace(task, given={}, packages=()))
    for seed in range(2):
        copy = renamed(text, [task.module, *task.inputs, *task.outputs], seed)
        yield RENAMED, _recipe(replace(whole, source=copy))
    yield "operands and branches swapped", _recipe(replace(whole, source=turned_round(text)))
    # Any rewrite that does change the graph also changes the order of all its gates.
    for shuffle in range(1, SHUFFLES + 1):
        yield "gates in another order", _recipe(job, shuffle)


def _recipe(job: Job, shuffle: int = 0) -> Recipe:
    recipe = recipe_for(job, shuffle)
    if isinstance(recipe, GateResult):
        why = recipe.reason or recipe.findings[0].message
        raise HarnessError(f"The noise cannot be measured: a rewritten copy is refused. {why}")
    return recipe
