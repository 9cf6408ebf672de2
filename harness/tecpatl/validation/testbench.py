"""A testbench must reach its corners, and be able to fail."""

from collections.abc import Mapping, Sequence
from itertools import chain, product

from tecpatl.gates.judge import judge
from tecpatl.gates.result import Judgement, Verdict
from tecpatl.gates.sim import simulate_reference
from tecpatl.mutation.mutants import generate
from tecpatl.mutation.strength import Fate, describe, measure, mutant_limits, simulate_mutant
from tecpatl.tasks.manifest import KnownDesign, undecided_mutants
from tecpatl.tasks.parameters import spelled
from tecpatl.tasks.task import Task
from tecpatl.templating import render
from tecpatl.tools.limits import Limits
from tecpatl.validation.fault import TaskFault, require
from tecpatl.validation.parts import WHOLE

_NEEDS_A_REASON = (
    "The testbench passes these mutants, and they are not proven harmless. Add a test that kills "
    "each, or say why it is harmless under `undecided_mutants` in the manifest."
)


def covers_are_hit(task: Task) -> str:
    """A point that one setting cannot reach is left out of `covers` there."""
    return f"all {sum(map(_points_hit, task.at_each_setting()))} hit"


def _points_hit(task: Task) -> int:
    where = f" with {spelled(task.setting)}" if task.setting else ""
    simulation = simulate_reference(task, Limits())
    require(simulation.covers, "The testbench declares no cover point.")
    missed = [point for point, tests in simulation.covers.items() if not tests]
    require(not missed, f"These cover points are never hit{where}: {'; '.join(missed)}.")
    listed = set(chain(*task.ambiguity.values()))
    for point in simulation.open_points:
        unlisted = [test for test in simulation.covers[point] if test not in listed]
        require(
            not unlisted,
            f"The open point {point!r} is touched by {', '.join(unlisted)}, "
            "which task.json does not list under ambiguity.",
        )
    return len(simulation.covers)


def rejects_trivial_designs(task: Task) -> None:
    task = task.at_each_setting()[0]

    def rejected(what: str, values: Mapping[str, str]) -> Judgement:
        source = render("tecpatl.gates", "constant.v.j2", task=task, values=values)
        judgement = judge(task, source, gates=["sim"])
        require(
            judgement.verdict == Verdict.SIM_FAIL,
            f"{what} must fail sim, but gets {judgement.verdict}.\n{judgement.feedback}",
        )
        return judgement

    rejected("An empty design", {})
    rejected("A design of all ones", {name: "1" * width for name, width in task.outputs.items()})
    # The constant with the best chance gives each output the first value that is asked of it.
    values = {name: "0" * width for name, width in task.outputs.items()}
    asked: dict[str, str] = {}
    while True:
        tests = rejected(f"A design of constant outputs {values | asked}", values | asked)
        wrong = [m for t in tests.gate("sim").tests if t.table for m in t.table.mismatches]
        if not (new := {m.signal: m.expected for m in wrong[::-1] if m.signal not in asked}):
            return
        asked |= new


def every_test_can_fail(task: Task, designs: Sequence[KnownDesign]) -> None:
    reset_cycles = task.interface.reset_cycles
    settings = [(each, mutant_limits(each)) for each in task.at_each_setting()]
    unproven = set(task.tests)
    named = [design.source for design in designs if design.verdict == Verdict.SIM_FAIL]
    sources = [*named, *(mutant.source for mutant in generate(task))]
    for source, (each, limits) in product(sources, settings):
        simulation = simulate_mutant(each, source, limits, stop_at_failure=False)
        for test in simulation.failures if simulation and not simulation.exceeded else ():
            # Even an empty test fails when the reset in front of it does.
            if test.table is None or test.table.rows[-1].cycle > reset_cycles:
                unproven.discard(test.name)
        if not unproven:
            return
    raise TaskFault(f"No mutant can fail these tests after reset: {', '.join(sorted(unproven))}.")


def no_mutant_survives(task: Task, part: slice = WHOLE) -> str:
    strength = measure(task, part=part)
    require(strength.counts[Fate.KILLED], "No automatic mutant was killed.")
    survivors = [describe(trial) for trial in strength.trials if trial.fate == Fate.SURVIVED]
    require(not survivors, "\n\n".join(["The testbench passes wrong designs.", *survivors]))
    unexplained = [
        describe(t) for t in strength.trials if t.fate == Fate.UNDECIDED and not t.excuse
    ]
    require(not unexplained, "\n\n".join([_NEEDS_A_REASON, *unexplained]))
    passing = {t.name for t in strength.trials if t.fate in (Fate.UNDECIDED, Fate.EQUIVALENT)}
    elsewhere = {m.name for m in generate(task)} - {t.name for t in strength.trials}
    stale = ", ".join(sorted(undecided_mutants(task).keys() - passing - elsewhere))
    require(not stale, f"`undecided_mutants` lists {stale}, but no such mutant passes the tests.")
    return ", ".join(f"{count} {fate}" for fate, count in strength.counts.items())
