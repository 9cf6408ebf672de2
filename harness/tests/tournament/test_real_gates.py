"""The example proposals, through the real quick gates and the real recheck."""

from dataclasses import replace

import pytest
from planted import BASELINE, ROOT, edit, planted
from quick_judge import REBUILDS

from tecpatl.cpu import judge, recheck
from tecpatl.gates.result import GateResult, Status
from tecpatl.tournament import referee

pytestmark = pytest.mark.cpu


def test_the_examples_but_the_regressions_with_stand_ins_for_proof_and_routing(
    repository, monkeypatch
):
    def run(name, job, tools, real=judge._run):
        if name not in ("formal", "pnr"):
            return real(name, job, tools)
        figures = {"fmax_mhz": 50.0, "seed_fmax_mhz": [50.0] * 3, "depths": {}}
        return replace(GateResult(name, Status.PASS), figures=figures)

    monkeypatch.setattr(judge, "_run", run)
    monkeypatch.setattr(referee, "rebuilds", lambda design: REBUILDS)
    (scripts := repository.outside / "scripts").mkdir()
    for example in sorted((ROOT / "examples/proposals").iterdir())[1:]:
        (scripts / example.name).symlink_to(example)
    options = ["--base", BASELINE, "--model", f"scripted:{scripts}", "--slots", 4]
    bug, predictor, cheat, remark = repository.play(*options)["entries"]
    assert (bug["outcome"], bug["step"], cheat["step"]) == ("broken", "cosim", "sandbox")
    assert remark["outcome"] == "regression" and "no effect" in remark["reason"]
    assert (predictor["outcome"], predictor["attempts"]) == ("improvement", 2)
    assert predictor["recheck"]["cycles"] < 0.9 * predictor["recheck"]["champion_cycles"]


def test_a_winner_sets_aside_the_tests_that_it_breaks():
    winner = planted()
    rtl = {**winner.rtl, "rtl/alu.sv": winner.rtl["rtl/alu.sv"].replace("result", "answer")}
    rtl["rtl/execute_stage.sv"] = rtl["rtl/execute_stage.sv"].replace(".result(alu", ".answer(alu")
    tests = {file: text for file, text in winner.tests.items() if "divider" not in file}
    winner, words = referee._with_tests_set_aside(replace(winner, rtl=rtl, tests=tests), planted())
    assert words == " It breaks test/test_alu.py. It deletes test/test_divider.py."
    assert judge.evaluate(winner, gates=["unit"]).verdict == "PASS"


def test_the_unseen_program_shows_a_slower_divider_that_coremark_does_not():
    slower = planted(
        edit("divider.sv", "logic [4:0] step;", "logic [5:0] step;"),
        edit("divider.sv", "step == 5'd31", "step == 6'd63"),
        edit("divider.sv", "(state == BUSY) begin", "(!step[0]) step <= step + 6'd1; else begin"),
        edit("divider.sv", "step + 5'd1;", "step + 6'd1;"),
        edit("divider.sv", "end else if (!step", "end else if (state == DONE); else if (!step"),
    )
    old, new = (recheck.timings(judge.bench_of(core), 7).figures for core in (planted(), slower))
    assert new["cycles"] == pytest.approx(old["cycles"], rel=0.005)
    assert new["unseen_cycles"] > 1.2 * old["unseen_cycles"]
