"""The judge is tested as a testbench is: by what it rejects."""

import pytest
from planted import BASELINE, planted

from tecpatl.cpu.judge import CHECKS, GATES, evaluate
from tecpatl.tasks.yaml_file import read_yaml

MUTANTS = read_yaml(BASELINE / "mutants.yaml")
QUICK_CHECKS = ("alu", "bus")


def assert_rejected(name, gates):
    mutant = MUTANTS[name]
    gate, finding = mutant["gate"], mutant.get("finding")
    checks = [finding] if gate == "formal" else None
    result = evaluate(planted(*mutant["edits"]), gates=gates, checks=checks)
    assert result.verdict == f"{gate.upper()}_FAIL", result.feedback
    assert result.figures.fitness is None
    (failed,) = (each for each in result.gates if each["status"] == "fail")
    assert failed["name"] == gate
    kinds = {each["kind"] for each in failed.get("findings", ())}
    assert finding in kinds if finding else failed["tests"], result.feedback


def is_quick(name):
    return MUTANTS[name]["gate"] != "formal" or MUTANTS[name]["finding"] in QUICK_CHECKS


@pytest.mark.cpu
@pytest.mark.parametrize("name", [*filter(is_quick, MUTANTS)])
def test_its_gate_rejects(name):
    assert_rejected(name, [MUTANTS[name]["gate"]])


@pytest.mark.cpu_full
@pytest.mark.parametrize("name", MUTANTS)
def test_its_gate_is_the_first_to_reject(name):
    gates = GATES[: GATES.index(MUTANTS[name]["gate"]) + 1]
    assert_rejected(name, [gate for gate in gates if gate != "pnr"])  # it judges no function


def test_each_mutant_is_another_core():
    cores = [planted(), *(planted(*mutant["edits"]) for mutant in MUTANTS.values())]
    assert len({core.content_hash for core in cores}) == len(cores)


def test_each_formal_check_has_a_mutant_to_find():
    assert {m["finding"] for m in MUTANTS.values() if m["gate"] == "formal"} == set(CHECKS)
