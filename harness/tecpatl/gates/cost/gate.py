"""The score gate: what does it cost? Only for challenges."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from math import ceil, fsum

from tecpatl.errors import HarnessError, InputError
from tecpatl.gates.cost.breakdown import Breakdown
from tecpatl.gates.cost.reading import read_design
from tecpatl.gates.cost.recipe import Built, Recipe, require_tools
from tecpatl.gates.cost.words import Unmappable
from tecpatl.gates.cost.workload import Difference, Run, first_difference, run_workload, traffic
from tecpatl.gates.job import Job
from tecpatl.gates.result import Cost, Finding, GateResult, Label, Status
from tecpatl.gates.synth import refused, wiring_defects
from tecpatl.gates.yosys import Refusal, elaborate
from tecpatl.tasks.challenge import MAX_GATES, RECIPE, UNITS, UNSEEN_ALLOWANCE, Challenge
from tecpatl.tasks.record import Record, standing_record
from tecpatl.tasks.task import Task


def prepare(task: Task) -> None:
    require_tools()
    _record(task)


def check(job: Job) -> GateResult:
    try:
        recipe = recipe_for(job)
        return recipe if isinstance(recipe, GateResult) else _score(job, recipe)
    except Unmappable as error:
        reason = f"The recipe cannot build it: {error}."
        return GateResult("score", Status.UNDECIDED, Label.UNSUPPORTED_CONSTRUCT, reason)


def recipe_for(job: Job, shuffle: int = 0) -> Recipe | GateResult:
    """The design, ready to be built; or why it is refused."""
    task = job.task
    assert task.challenge is not None
    design = elaborate(job.unit, task.module, job.limits)
    if isinstance(design, Refusal):
        return refused("score", job, design)
    if broken := wiring_defects(job, design):
        return replace(broken, name="score")
    logic = read_design(design, task.module, task.clock, job.limits)
    if isinstance(logic, list):
        return GateResult("score", Status.FAIL, Label.UNTIMED_LOGIC, findings=tuple(logic))
    recipe = Recipe(logic, task.challenge, shuffle)
    if recipe.gates > MAX_GATES:
        message = f"it has {recipe.gates:,} two-input gates, and at most {MAX_GATES:,} are scored"
        finding = Finding("too_large", message)
        return GateResult("score", Status.FAIL, Label.OVER_LIMIT, findings=(finding,))
    return recipe


def _score(job: Job, recipe: Recipe) -> GateResult:
    task, challenge = job.task, job.task.challenge
    assert challenge is not None
    # No design can be fitted to values that follow from the design itself.
    runs = run_workload(job, [task.seed, int(recipe.digest[:12], 16)])
    if isinstance(runs, GateResult):
        return runs
    built = recipe.build(job.limits)
    breakdown = Breakdown(built, job.unit, job.linked)
    if difference := first_difference(built.netlist, runs):
        return _differs(difference)
    if job.keep:
        _keep(job, built)
    stated, unseen = runs
    cycles = max(stated.cycles, ceil(unseen.cycles / (1 + UNSEEN_ALLOWANCE)))
    measures = {"area": built.area, "period": built.period, "cycles": cycles}
    cost = _cost(task, measures, built, breakdown, stated, unseen)
    if findings := tuple(_broken_limits(challenge, measures)):
        return GateResult("score", Status.FAIL, Label.OVER_LIMIT, findings=findings, cost=cost)
    return GateResult("score", Status.PASS, cost=cost)


def _cost(
    task: Task,
    measures: Mapping[str, float],
    built: Built,
    parts: Breakdown,
    stated: Run,
    unseen: Run,
) -> Cost:
    assert task.challenge is not None
    netlist, record = built.netlist, _record(task)
    return Cost(
        value=task.challenge.cost_of(measures),
        factors=task.challenge.cost,
        recipe=RECIPE,
        area_um2=built.area,
        period_ns=built.period,
        cycles=int(measures["cycles"]),
        stated_cycles=stated.cycles,
        unseen_cycles=unseen.cycles,
        cells=sum(cell.area > 0 for cell in netlist.types),
        flip_flops=len(netlist.flip_flops),
        flip_flop_um2=round(fsum(netlist.types[cell].area for cell in netlist.flip_flops), 1),
        modules=parts.by_module(),
        registers=parts.by_register(),
        lines=parts.by_line(),
        paths=tuple(parts.worst_paths()),
        streams=tuple(traffic(task, stated)),
        record=record.cost if record else None,
        noise=record.noise if record else None,
    )


def _record(task: Task) -> Record | None:
    """A cost from another recipe cannot be compared."""
    try:
        record = standing_record(task)
    except InputError as error:
        raise HarnessError(f"The record of {task.name} is damaged: validate the task.") from error
    return record if record and record.recipe == RECIPE else None


def _broken_limits(challenge: Challenge, measures: Mapping[str, float]) -> Iterator[Finding]:
    for name, limit in challenge.limits.items():
        if measures[name] > limit:
            value, unit = measures[name], UNITS[name]
            words = f"its {name} is" if name != "cycles" else "the workload takes"
            message = f"{words} {value:,.10g} {unit}, over the limit of {limit:,.10g}"
            yield Finding(f"{name}_limit", message)


def _differs(difference: Difference) -> GateResult:
    where = (
        f"{difference.output} differs from the source's in cycle {difference.cycle} of the workload"
    )
    if difference.from_every_state:
        reason = (
            f"In the netlist to be scored, {where}. That has no initial values, and 0 for each x."
        )
        return GateResult("score", Status.UNDECIDED, Label.UNSUPPORTED_CONSTRUCT, reason)
    reason = f"From some power-up states of the netlist to be scored, {where}."
    return GateResult("score", Status.FAIL, Label.SIM_SYNTH_MISMATCH, reason)


def _keep(job: Job, built: Built) -> None:
    """The netlist, and the constraints under which any timer can check the period."""
    assert job.keep is not None
    folder = job.keep / "score"
    folder.mkdir(parents=True, exist_ok=True)
    netlist, clock = built.netlist, job.task.clock
    (folder / "netlist.v").write_text(netlist.to_verilog(job.task.module, clock), "utf-8")
    (folder / "constraints.sdc").write_text(netlist.to_sdc(clock, built.period), "utf-8")
