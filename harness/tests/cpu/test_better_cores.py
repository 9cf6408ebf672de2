"""The judge on hardware that our own cores lack. Each right core passes, and no wrong twin does."""

from pathlib import Path

import pytest
from planted import planted

from tecpatl.cpu.cosim import run_program
from tecpatl.cpu.judge import bench_of, evaluate
from tecpatl.cpu.programs.schedule import runs
from tecpatl.tasks.yaml_file import read_yaml

FOLDER = Path(__file__).with_name("better_cores")
CORES = read_yaml(FOLDER / "cores.yaml")
BUGS = [(name, bug) for name, core in CORES.items() for bug in core["bugs"]]
QUICK = (
    "fetch_cache",
    "two_channels",
    "the_tag_lacks_the_top_bit_of_memory",
    "auipc_is_fused_as_lui",
)


def built(name, bug=None):
    core = CORES[name]
    files = {file: (FOLDER / ours).read_text() for file, ours in core.get("files", {}).items()}
    return planted(*core["edits"], *(core["bugs"][bug]["edits"] if bug else ()), files=files)


def finds(program, core):
    aimed = (run for run in runs(0, ()) if run.program.name.startswith(program))
    return any(run_program("cosim", bench_of(core), *run)[1] for run in aimed)


def case(*names):
    return pytest.param(
        *names, marks=pytest.mark.cpu if names[-1] in QUICK else pytest.mark.cpu_full
    )


def test_each_is_another_core():
    cores = [planted(), *map(built, CORES), *(built(*bug) for bug in BUGS)]
    assert len({core.content_hash for core in cores}) == len(cores)


@pytest.mark.parametrize("name", [case(name) for name in CORES])
def test_the_right_one_passes_simulation(name):
    result = evaluate(built(name), gates=["cosim"])
    assert result.verdict == "PASS", result.feedback


@pytest.mark.parametrize(("name", "bug"), [case(*bug) for bug in BUGS])
def test_its_wrong_twin_is_rejected(name, bug):
    stated = CORES[name]["bugs"][bug]
    if check := stated.get("check"):
        result = evaluate(built(name, bug), gates=["formal"], checks=[check])
        assert result.verdict == "FORMAL_FAIL" and f"The check {check} fails" in result.feedback
    else:
        result = evaluate(built(name, bug), gates=["cosim"])
        assert result.verdict == "COSIM_FAIL", result.feedback
        assert finds(stated["program"], built(name, bug)), "only another program finds it"


@pytest.mark.cpu_full
def test_a_core_with_two_channels_passes_every_gate():
    result = evaluate(built("two_channels"), gates=["synth", "cosim", "coremark", "pnr", "formal"])
    assert result.verdict == "PASS" and result.figures.fitness, result.feedback
    figures = {key: value for g in result.gates for key, value in g.get("figures", {}).items()}
    assert figures["cycles_per_1000_instructions"]["retiring"] < 950
    assert figures["reaches_second_channel"]
