import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace
from random import Random

import numpy as np
import psutil
import pytest
from planted import planted

from tecpatl.cpu import store
from tecpatl.cpu.elaborate import elaborate
from tecpatl.cpu.formal import sby
from tecpatl.cpu.formal.checks import checks, deep_checks
from tecpatl.cpu.formal.counterexample import read_cycles
from tecpatl.cpu.formal.depths import Depths, depths_of
from tecpatl.cpu.formal.gate import LIMITS, explain
from tecpatl.cpu.formal.sby import Answer, read_log, solve
from tecpatl.cpu.isa import ENCODINGS
from tecpatl.cpu.lint import parsed
from tecpatl.cpu.simulator import RETIRED, Recording
from tecpatl.errors import HarnessError
from tecpatl.gates.result import Status

CHECKS = {check.name: check for check in checks(Depths(17, 13, 46, 43))}


def test_every_instruction_has_a_check_that_must_reach_it():
    assert sorted(e.name for check in CHECKS.values() for e in check.encodings) == sorted(ENCODINGS)
    deep = [check.name for check in deep_checks(list(CHECKS.values()))]
    assert deep == ["mul", "mulh", "mulhsu", "mulhu", "div", "divu", "rem", "remu"]


def test_a_slow_divider_gets_a_deep_proof():
    retired = np.zeros(4, RETIRED)
    retired["cycle"] = 4, 5, 75, 77
    retired["insn"] = [ENCODINGS[name].match for name in ("add", "add", "rem", "mul")]
    depths = depths_of([Recording("done", 0, 0, retired, retired[:0])])
    assert depths == Depths(program=17, multiply=12, divide=80, patience=75)


def test_the_status_is_read_from_the_log():
    failed = "Assert failed in check: wrong_trap_0\nDONE (FAIL, rc=0)"
    assert read_log(failed, "vcd", False) == Answer("FAIL", ("wrong_trap_0",), "vcd")
    assert read_log("DONE (PASS, rc=0)", "", False) == Answer("PASS")
    assert read_log("DONE (ERROR, rc=16)", "", True) == Answer("LIMIT")


@pytest.mark.parametrize(
    "log", ["", "DONE (ERROR, rc=16)", "DONE (UNKNOWN, rc=4)", "DONE (FAIL, rc=0)"]
)
def test_no_answer_is_our_fault(log):
    with pytest.raises(HarnessError, match="sby gave no answer"):
        read_log(log, "", False)


@pytest.mark.parametrize("seed", range(10))
def test_any_trace_reads_back(seed):
    chance = Random(seed)
    cycles = [{"smt_step": n, "a": chance.getrandbits(64), "b": n % 2} for n in range(1 + seed)]
    lines = ["$var integer 32 t smt_step $end", "$scope module check $end"]
    lines += ["$var wire 64 n0 a $end", "$scope module core $end", "$var wire 1 n9 a $end"]
    lines += ["$upscope $end", "$var wire 1 n1 b $end", "$upscope $end", "$enddefinitions $end"]
    for n, cycle in enumerate(cycles):
        lines += [f"#{10 * n}", f"b{n:b} t", f"b{cycle['a']:b} n0", "b1 n9", f"b{cycle['b']} n1"]
        lines += [f"#{10 * n + 5}"]
    lines += [f"#{10 * len(cycles)}", f"b{len(cycles):b} t"]
    assert read_cycles("\n".join(lines)) == cycles


@pytest.fixture
def rtlil():
    return elaborate(parsed(planted()).for_synthesis).rtlil


@pytest.mark.cpu
@pytest.mark.parametrize("mode", ["bmc", "cover"])
@pytest.mark.parametrize("name", ["illegal", "multiply", "memory"])
def test_the_quick_checks_hold_and_are_reached(rtlil, name, mode):
    assert solve(rtlil, 1, CHECKS[name], mode, LIMITS) == Answer("PASS")


@pytest.mark.cpu
def test_one_word_of_the_register_file_is_enough_for_a_proof(rtlil):
    """If it were not, `solve` would go on to the whole file: the same answer, far slower."""
    short = replace(CHECKS["registers"], depth=13)
    assert short.views[0].one_register
    assert sby._solve(rtlil, 1, short, "bmc", LIMITS, short.views[0]) == Answer("PASS")


@pytest.mark.cpu
def test_a_check_too_short_to_meet_its_instruction_is_no_pass(rtlil):
    short = replace(CHECKS["divide"], depth=12)
    assert solve(rtlil, 1, short, "bmc", LIMITS) == Answer("PASS")
    result = explain(short, "cover", solve(rtlil, 1, short, "cover", LIMITS), 1)
    assert result.status == Status.UNDECIDED
    assert all(name in result.reason for name in ("cannot reach", "divu", "remu"))


@pytest.mark.cpu
def test_a_solver_out_of_time_is_no_pass(rtlil):
    endless = replace(CHECKS["registers"], depth=200)
    answer = solve(rtlil, 1, endless, "bmc", replace(LIMITS, cpu_seconds=3))
    assert explain(endless, "bmc", answer, 1).status == Status.UNDECIDED


def test_an_answer_is_kept_but_a_time_out_is_not(monkeypatch, tmp_path):
    answers = [Answer("FAIL"), Answer("PASS"), Answer("LIMIT")]
    monkeypatch.setattr(store, "cache_dir", lambda: tmp_path)
    monkeypatch.setattr(sby, "_run", lambda *_: answers.pop())
    statuses = [solve("", 1, CHECKS["alu"], "bmc", LIMITS).status for _ in range(3)]
    assert statuses == ["LIMIT", "PASS", "PASS"]


@pytest.mark.cpu
def test_no_solver_outlives_a_kill(tmp_path):
    def solving(judge):
        children = psutil.Process(judge.pid).children(recursive=True)
        lines = (each.as_dict(["cmdline"])["cmdline"] or () for each in children)
        with suppress(psutil.NoSuchProcess):
            if any("solver.py" in "".join(line) and "--help" not in line for line in lines):
                return children
        return []

    command = ["core", "eval", "baseline", "--gates", "formal", "--checks", "registers,divide"]
    command = [sys.executable, "-m", "tecpatl", *command, "--deep"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as judge:
        while judge.poll() is None and not (seen := solving(judge)):
            time.sleep(0.2)
        judge.kill()
    _, alive = psutil.wait_procs(seen, timeout=10)
    assert seen and [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []
