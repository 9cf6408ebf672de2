import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from small_designs import INVERTER, write_inverter

from tecpatl.cli import cli
from tecpatl.mutation import strength
from tecpatl.mutation.mutants import Mutant, generate
from tecpatl.tasks.suite import load_task
from tecpatl.tasks.task import read_task
from tecpatl.tools.eda import toolchain

PLAIN_RUNNER = Path(__file__).parents[3] / "benchmarks" / "plain_runner.py"
WITH_A_CORNER = INVERTER.replace("~a", "a == 2'd3 ? 2'd0 : ~a")
NEVER_THREE = """
@bench.test
async def low_values(tb):
    for a in range(3):
        await tb.cycle(a=a)
"""


def mutate(folder, *arguments):
    return CliRunner().invoke(cli, ["mutate", str(folder), *arguments])


def test_a_weak_testbench_is_shown_its_survivors(tmp_path):
    result = mutate(write_inverter(tmp_path, NEVER_THREE, {"reference.v": WITH_A_CORNER}))
    assert result.exit_code == 1
    survivor = next(part for part in result.output.split("survived: ") if "? 2'd1 :" in part)
    assert "-  assign y = a == 2'd3 ? 2'd0 : ~a;" in survivor
    assert "1 | 3 | 1  <-- expected y = 0" in survivor


def test_a_test_that_drives_the_pins_itself_kills_too(tmp_path):
    by_hand = """
import cocotb
from cocotb.triggers import Timer

@bench.test
async def three(tb):
    cocotb.top.a.value = 3
    await Timer(1, "ns")
    assert cocotb.top.y.value == 0
"""
    folder = write_inverter(tmp_path, NEVER_THREE + by_hand, {"reference.v": WITH_A_CORNER})
    report = json.loads(mutate(folder, "--json").stdout)
    assert report["survived"] == 0
    assert "three" in {mutant.get("killed_by") for mutant in report["mutants"]}


def test_a_thorough_one_leaves_only_equivalent_mutants(tmp_path):
    result = mutate(write_inverter(tmp_path, files={"reference.v": WITH_A_CORNER}), "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["survived"], report["undecided"]) == (0, 0, 0)
    assert report["killed"] > 5
    equivalent = [m["diff"] for m in report["mutants"] if m["fate"] == "equivalent"]
    assert any("1'b0 ? 2'd0 : ~a" in diff for diff in equivalent)


@pytest.mark.thorough
def test_one_that_does_not_compile_is_no_kill_and_one_that_hangs_stalls_no_other(
    tmp_path, monkeypatch
):
    spins = "reg [1:0] r = 0; always @(r or a) r <= r + 1;\n  assign y = ~a;"
    sources = [
        INVERTER.replace("assign y = ~a;", spins),
        INVERTER.replace("~a", "~"),
        INVERTER.replace("~a", "a"),
        INVERTER.replace("~a", "a ^ 2'd3"),
    ]
    mutants = [Mutant(str(n), "operator", 2, source) for n, source in enumerate(sources)]
    monkeypatch.setattr(strength, "generate", lambda *_: mutants)
    trials = strength.measure(read_task(write_inverter(tmp_path)), jobs=1).trials
    assert [trial.fate for trial in trials] == ["killed", "invalid", "killed", "equivalent"]
    assert [trial.reason for trial in trials if trial.fate == "killed"] == ["it hangs", None]


def test_a_testbench_that_fails_its_reference_kills_nothing(tmp_path):
    result = mutate(write_inverter(tmp_path, files={"reference.v": INVERTER.replace("~a", "-a")}))
    assert result.exit_code == 3
    assert "reference" in result.stderr


@pytest.mark.parametrize("sample", [3, pytest.param(20, marks=pytest.mark.exhaustive)])
def test_the_verdicts_are_those_of_cocotbs_own_runner(tmp_path, monkeypatch, sample):
    """benchmarks/judge.py compares every mutant."""
    task = load_task("fifo_8x8")
    mutants = random.Random(sample).sample(generate(task), sample)
    mutants.append(Mutant("unchanged", "operator", 1, task.reference))
    monkeypatch.setattr(strength, "generate", lambda *_: mutants)
    path = f"{toolchain().iverilog.parent}{os.pathsep}{os.environ['PATH']}"
    # Under pytest, the runner raises where it would otherwise report.
    env = {k: v for k, v in os.environ.items() if k != "PYTEST_CURRENT_TEST"} | {"PATH": path}
    for mutant, trial in zip(mutants, strength.measure(task).trials, strict=True):
        (tmp_path / "design.v").write_text(mutant.source)
        command = [sys.executable, PLAIN_RUNNER, task.folder, task.module, tmp_path / "design.v"]
        theirs = subprocess.run(command, env=env, capture_output=True).returncode
        assert theirs == {"killed": 1, "invalid": 2}.get(trial.fate, 0), mutant.name
