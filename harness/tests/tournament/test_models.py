"""What a model is asked, and what its budget, its deadline and its faults do to a round."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import quick_judge
from loopback import Answer, Provider, Raw, Refusal
from planted import BASELINE
from quick_judge import HYPOTHESIS, block, git, program

from tecpatl.cpu.core import load_core
from tecpatl.cpu.evaluation import conclude
from tecpatl.gates.result import GateResult, Status
from tecpatl.tournament import branch
from tecpatl.tournament.prompts import Briefing
from tecpatl.tournament.referee import Champion

IDEA, FASTER = HYPOTHESIS.format(title="Go faster"), block("mhz 50", "mhz 60")


def play(project, *script, options=(), status=0):
    with Provider(*script) as server:
        where = ["--model", "openai/small", "--api-base", server.url, "--slots", 1]
        played = project.play(*where, *options, status=status)
    return played, [request.body for request in server.requests]


def test_a_model_reads_all_that_is_known_and_a_repair_gets_the_evidence(project):
    Path("cores/baseline/CORE_PHILOSOPHY.md").write_text("Small is good.\r\n", "utf-8-sig")
    project.loop(block("mhz 50", "mhz 40"), options=["--coremark", 150])
    script = ["No YAML.", IDEA, block("mhz 50", "mhz 60\nfails cosim"), block("fails cosim", "")]
    played, requests = play(project, *script)
    assert played["entries"][0]["outcome"] == "improvement"
    first, again, _, repair = (request["messages"][-1]["content"] for request in requests)
    for words in (
        "rtl/core.sv\n```systemverilog\nmhz 50",
        "# CORE_PHILOSOPHY.md\n\nSmall is good.\n",
        "# core.yaml",
        "- r1s1 (scripted), regression: `Change 0`",
        "This change makes it faster than it is. Expected +5%. Fitness 80.0 (-20.0%)",
        "at 17.5 ns, after 9 ALU near execute.sum",
        "after_jal: 7 instructions, 14 idle cycles",
        "a fitness of 150 or more",
        "7.42% of fitness",
    ):
        assert words in first
    assert "is in no ```yaml block" in again
    assert "Wrong in cosim." in repair and "mhz 60\nfails cosim" in repair
    assert len({request["seed"] for request in requests}) == 4


def test_the_prompt_has_all_that_the_gates_measure_of_the_champion():
    step = {"arrival_ns": 9.5, "cells": 2, "cell_type": "LUT4", "near": "sum"}
    steps = [step | {"lines": ["rtl/alu.sv:7", "rtl/core.sv:9"]}]
    figures = {
        "modules": {"divider": {"lut4": 320, "ff": 105, "lut_ram": 0, "block_ram": 1, "dsp": 8}},
        "worst_paths": [{"period_ns": ns, "wires_ns": 4.0, "steps": steps} for ns in (9.9, 9.7)],
        "mix": {"addi": 3, "lw": 1},
        "cycles_per_1000_instructions": {"fetch_stalls": 280.0},
    }
    core = load_core(str(BASELINE))
    result = conclude(core, [GateResult("pnr", Status.PASS, figures=figures)], {}, 0, False)
    _, request = Briefing(core, Champion(core, result, "r0s0")).hypothesis(0)
    for words in (
        "| divider | 320 | 105 | 0 | 1 | 8 |",
        "9.7 ns, of which 4.0 in wires:\n- at 9.5 ns, after 2 LUT4 near sum (rtl/alu.sv:7, ",
        "addi 75.00%, lw 25.00%.",
        "- fetch_stalls: 280.0",
        "46 block RAMs of 18432 bits",
    ):
        assert words in request.content


def test_a_loser_is_shown_its_figures_and_its_winning_turn_is_exported(project):
    played, requests = play(project, IDEA, block("mhz 50", "mhz 52"), block("mhz 52", "mhz 60"))
    again = requests[2]["messages"][-1]["content"]
    for words in ("does not win", "Fitness 104.0 (+4.0%)", "near execute.sum", "mhz 52"):
        assert words in again
    assert "io_rvfi_FIELD_1" in requests[0]["messages"][0]["content"]
    project.merge()
    assert "PASS at attempt 2" in project.run("show", played["entries"][0]["run_id"]).stdout
    project.run("export")
    chats = map(json.loads, Path("export/chat/train.jsonl").read_text().splitlines())
    assert [(chat["attempt"], chat["assurance"]) for chat in chats] == [(1, "partial"), (2, None)]


def test_a_reply_that_is_cut_off_is_not_applied(project):
    played, _ = play(project, IDEA, Answer(FASTER, truncated=True), options=["--repairs", 0])
    (entry,) = played["entries"]
    assert (entry["outcome"], entry["step"]) == ("broken", "edit") and "cut off" in entry["reason"]


def test_a_refused_key_stops_the_loop_and_blames_no_design(project):
    played, _ = play(project, IDEA, Refusal(401), options=["--rounds", 3], status=3)
    (entry,) = played["entries"]
    assert (entry["outcome"], entry["attempts"]) == ("no_verdict", 1)


def test_no_call_may_pass_the_budget(project, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "stand-in")
    with Provider(IDEA, Answer(block("mhz 50", "mhz 40"), completion_tokens=16000)) as server:
        where = ["--model", "openai/gpt-4o", "--api-base", server.url, "--slots", 1]
        played = project.play(*where, "--rounds", 5, "--budget-usd", 0.3)
    assert "budget" in played["stopped"] and len(server.requests) == 2
    assert played["spent_usd"] == pytest.approx(played["entries"][0]["cost_usd"])
    assert 0.16 < played["spent_usd"] <= 0.3


def test_a_small_budget_finishes_one_slot_rather_than_begin_three(project, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "stand-in")
    with Provider(IDEA, FASTER) as server:
        where = ["--model", "openai/gpt-4o", "--api-base", server.url, "--slots", 3]
        played = project.play(*where, "--budget-usd", 0.4)
    assert [entry["outcome"] for entry in played["entries"]] == ["improvement"]


# The worst case of a call is $1, and the stand-in's usual reply costs $0.20.
PRICED = ["--price", "0,10000", "--max-tokens", 100]


def spend(project):
    project.merge()
    return json.loads(project.run("stats", "--json").stdout)["spend"]["total"]["usd"]


def test_a_try_that_broke_off_is_on_the_branch_beside_the_trace(project, waits):
    played, _ = play(project, Answer("x", cut="torn"), IDEA, FASTER, options=PRICED)
    assert played["entries"][0]["cost_usd"] == pytest.approx(0.4)
    assert spend(project) == pytest.approx(played["spent_usd"]) == pytest.approx(1.4)


def test_an_uncounted_reply_keeps_its_worst_case_when_the_round_is_committed(project):
    played, _ = play(project, Answer(IDEA, completion_tokens=0), FASTER, options=PRICED)
    assert spend(project) == pytest.approx(played["spent_usd"]) == pytest.approx(1.2)


def test_a_budget_that_an_outage_used_up_is_recorded_with_no_round(project, waits):
    options = [*PRICED, "--budget-usd", 2.5]
    played, requests = play(project, Answer("x", cut="torn"), options=options, status=3)
    assert (played["entries"], len(requests), spend(project)) == ([], 2, 2)


@pytest.mark.thorough
def test_what_a_killed_round_spent_counts_when_it_is_resumed(project):
    home = f"branch.cache_dir = lambda: pathlib.Path({str(branch.cache_dir())!r})"
    text = program(
        sys.executable, "import pathlib; from tecpatl.tournament import branch", home, "main()"
    )
    with Provider(IDEA, lambda _: process.kill() or Raw(None), FASTER) as server:
        options = ["--slots", 1, "--model", "openai/small", "--api-base", server.url, *PRICED]
        command = [sys.executable, "-c", text, "core", "loop", "mine", *map(str, options)]
        with subprocess.Popen(command) as process:
            assert process.wait() == -9
        played = project.play(*options, "--budget-usd", 2)
    assert (len(server.requests), played["earlier_usd"]) == (2, pytest.approx(1.2))
    assert "budget" in played["stopped"] and spend(project) == pytest.approx(1.2)


def test_no_round_begins_after_the_deadline(project):
    played, requests = play(project, IDEA, options=["--deadline", "0s"])
    assert "deadline" in played["stopped"] and (played["entries"], requests) == ([], [])


def test_rtl_that_does_not_fit_the_context_is_refused_before_any_work(project):
    base = shutil.copytree(BASELINE, project.outside / "base")
    result = project.run("core", "loop", "mine", "--base", base, "--model", "local/smollm2-135m")
    assert result.exit_code == 2 and "its context has 8,192" in result.stderr
    result = project.run("core", "loop", "mine", "--base", base, "--model", "local", "--dry-run")
    assert result.exit_code == 0 and "Likely time" in result.stderr and "65,536" in result.stderr
    assert (quick_judge.asked, git("branch")) == ([], "* main")
