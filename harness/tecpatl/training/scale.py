"""How much credit a judgement earns. docs/training.md explains the scale."""

from tecpatl.gates.result import GateResult, Judgement, Status, Verdict
from tecpatl.gates.runner import NOT_ASKED_FOR
from tecpatl.tasks.task import Task
from tecpatl.training.wiring import cycles_to_earn

HAS_CODE = 0.05
PASSED = {"lint": 0.1, "sim": 0.4, "synth": 0.5, "netlist": 0.6, "crossing": 0.65, "formal": 0.7}
"""For a design that got no further than this gate."""
FOR_TESTS = 0.25
"""The most that a design can add for its tests while it fails one."""
FULL_CREDIT = 1.0


def credit(task: Task, judgement: Judgement) -> float:
    """Only a gate that was passed earns anything, so to stop one from answering gains nothing."""
    if judgement.verdict == Verdict.NO_CODE:
        return 0.0
    is_spared = any(gate.reason == NOT_ASKED_FOR for gate in judgement.gates)
    if judgement.verdict == Verdict.PASS and not is_spared:
        return FULL_CREDIT + (judgement.score or 0.0)
    passed = [gate.name for gate in judgement.gates if _is_passed(gate)]
    if "lint" not in passed:
        return HAS_CODE
    if "sim" not in passed:
        share = _share_of_settings(task, judgement.gate("sim"))
        return round(PASSED["lint"] + share * FOR_TESTS, 6)
    if _passes_without_logic(task):
        return PASSED["lint"]
    return max(PASSED.get(name, 0.0) for name in passed)


def _is_passed(gate: GateResult) -> bool:
    """A proof that stays open rejects nothing."""
    return gate.status != Status.SKIPPED and gate.label is None


def _passes_without_logic(task: Task) -> bool:
    """Whether the testbench may be too weak to tell a design from a constant, or from wires."""
    if task.kind.bench:
        return bool(task.kind.provenance["status"] == "weak")
    return not any(map(cycles_to_earn, task.at_each_setting()))


def _share_of_settings(task: Task, sim: GateResult) -> float:
    """Each setting of the parameters counts alike. Those before the one that failed have passed."""
    each = task.at_each_setting()
    passed = sim.settings.index(sim.setting) if sim.setting else 0
    if passed and not cycles_to_earn(each[0]):
        return 0.0
    return (passed + _share_of_tests(each[passed], sim)) / len(each)


def _share_of_tests(task: Task, sim: GateResult) -> float:
    """The mean, over the tests, of how far each got among the cycles that earn credit."""
    if sim.status != Status.FAIL or not (earning := cycles_to_earn(task)):
        return 0.0
    share = 0.0
    for test in sim.tests:
        if test.passed:
            share += test.name in earning
        elif (cycles := earning.get(test.name)) and test.table and test.table.mismatches:
            share += len(range(cycles.start, test.table.mismatches[0].cycle)) / len(cycles)
    return share / len(earning)
