"""A task's checker.v must be able to fail, and must fail what its testbench fails."""

from collections.abc import Iterator, Sequence

from tecpatl.gates.crossing import gate as crossing
from tecpatl.gates.formal import gate as formal
from tecpatl.gates.formal.checked_replay import (
    CheckedRun,
    constant_design,
    recorded_inputs,
    refuse_a_lax_checker,
    run_checked,
    run_reference,
)
from tecpatl.gates.formal.checker import build_oracle
from tecpatl.gates.formal.replay import simulated_text
from tecpatl.gates.job import Job
from tecpatl.gates.result import Status
from tecpatl.mutation.mutants import Mutant, diff, generate
from tecpatl.mutation.playback import followers
from tecpatl.mutation.strength import mutant_limits, simulate_mutant
from tecpatl.tasks.manifest import KnownDesign
from tecpatl.tasks.task import FULL, Task
from tecpatl.tools.limits import Limits
from tecpatl.validation.fault import TaskFault, require
from tecpatl.validation.parts import WHOLE


def every_rule_can_break(task: Task, designs: Sequence[KnownDesign]) -> str:
    """With parameters, at the first setting."""
    contract = task.formal.contracts[FULL]
    jobs = [Job(each, task.reference, FULL, Limits()) for each in task.at_each_setting()]
    for job in jobs:
        build_oracle(job.task, contract, job.limits)
        refuse_a_lax_checker(job)
    job = jobs[0]
    rules = run_reference(job, contract, recorded_inputs(job)).rules
    unbroken = set(rules)
    for source in _wrong_designs(task, designs):
        if run := _under_the_tests(job.task, source, to_the_end=True):
            unbroken -= run.broken
        if not unbroken:
            return f"{len(rules)} rules, each broken by some design"
    names = ", ".join(sorted({rules[path] for path in unbroken}))
    raise TaskFault(
        f"No wrong design breaks these rules of checker.v under the tests' inputs: {names}. "
        "Check that each feeds `bad`, and add a design that breaks it to the manifest."
    )


def agrees_with_the_tests(task: Task, part: slice = WHOLE) -> str:
    """That the tests fail what the checker fails is for `no-survivors` to show."""
    mutants = generate(task)[part]
    caught = [_caught(each, mutants) for each in task.at_each_setting()]
    return f"it fails {len(set().union(*caught))} mutants"


def _caught(task: Task, mutants: Sequence[Mutant]) -> set[str]:
    runs = ((mutant.name, _under_the_tests(task, mutant.source)) for mutant in mutants)
    caught = {name for name, run in runs if run and run.table.broken}
    others = [mutant for mutant in mutants if mutant.name not in caught]
    limits, missed = mutant_limits(task), []
    ahead = followers(task, others, limits)
    for mutant in others:
        simulation = simulate_mutant(
            task, mutant.source, limits, stop_at_failure=False, follower=ahead.get(mutant.name)
        )
        if simulation is None or simulation.exceeded:
            continue
        failed = [t for t in simulation.failures if t.name not in task.formal.beyond_checker]
        if failed and _is_refuted(Job(task, mutant.source, FULL, Limits())):
            caught.add(mutant.name)
        elif failed:
            missed.append(f"{diff(task, mutant)}\n{failed[0].name}: {failed[0].message}")
    heading = (
        "The testbench fails these mutants, and checker.v does not. Add the rule to it, or list "
        "the test under formal.beyond_checker."
    )
    require(not missed, "\n\n".join([heading, *missed]))
    return caught


def _is_refuted(job: Job) -> bool:
    """With several clocks, a falling edge is for `crossing` to reject, and not for `formal`."""
    gates = [formal, crossing] if crossing.applies(job.task) else [formal]
    return any(gate.check(job).status == Status.FAIL for gate in gates)


def _wrong_designs(task: Task, designs: Sequence[KnownDesign]) -> Iterator[str]:
    """The cheapest first."""
    bits = [[name] for name, width in task.outputs.items() if width == 1]
    for ones in ([], list(task.outputs), *bits):
        yield constant_design(task, ones)
    yield from (design.source for design in designs if not design.is_right)
    yield from (mutant.source for mutant in generate(task))


def _under_the_tests(task: Task, source: str, *, to_the_end: bool = False) -> CheckedRun | None:
    job = Job(task, source, FULL, Limits())
    if (verilog := simulated_text(job)) is None:
        return None
    contract, inputs = task.formal.contracts[FULL], recorded_inputs(job)
    run = run_checked(job, contract, verilog, inputs, to_the_end=to_the_end)
    return None if isinstance(run, str) else run
