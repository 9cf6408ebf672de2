"""The kind `challenge`: its score, its feedback, and the ways to cheat it."""

import json
import subprocess
from dataclasses import replace

import pytest
from made_traces import tecpatl, tecpatl_json
from small_costs import logic_of, sums_with

from tecpatl import InputError, judge, list_tasks, prompt
from tecpatl.dataset.reader import read_runs
from tecpatl.gates.cost import gate, recipe, words
from tecpatl.gates.cost.logic import TRUE
from tecpatl.tasks.suite import load_designs
from tecpatl.tasks.task import read_task
from tecpatl.tools.limits import Limits

SLOW = sums_with(ready="!out_valid")


def cost_only(task, source):
    return judge(task, source, gates=["score"])


def test_a_pass_has_a_cost_and_a_report_in_its_own_names(sums):
    adder = "module adder(input [3:0] a, b, output [4:0] y);\n  assign y = a + b;\nendmodule\n"
    source = sums_with("wire [4:0] total; adder add(in_a, in_b, total);", "total") + adder
    judgement = judge(sums(), source)
    cost = judgement.cost
    assert [g.name for g in judgement.gates][-2:] == ["tapeout", "score"]
    assert cost.value == pytest.approx(cost.area_um2 * cost.period_ns * cost.cycles, rel=1e-5)
    assert (cost.recipe, cost.flip_flops) == ("sky130-1", 6)
    assert {share.name for share in cost.modules} == {"sums", "adder"}
    assert sum(s.area_um2 for s in cost.registers) == pytest.approx(cost.area_um2, abs=0.5)
    assert (cost.registers[0].name, cost.paths[0].ns) == ("out_sum", round(cost.period_ns, 3))
    assert "line 11" in [step.place for step in cost.paths[0].steps]
    assert [(s.valid, s.moved) for s in cost.streams] == [("in_valid", 48), ("out_valid", 48)]
    assert cost.streams[1].refused == 6 * 2
    assert judgement.score is None and "no record yet" in judgement.feedback
    assert judgement.to_json()["gates"][-1]["cost"]["value"] == cost.value


def test_a_wrong_design_has_no_cost(sums):
    judgement = judge(sums(), sums_with(total="0"))
    assert (judgement.verdict, judgement.gate("score").status) == ("SIM_FAIL", "skipped")
    assert judgement.cost is None and "score" not in judgement.to_json()


@pytest.mark.parametrize(
    ("kind", "declarations"),
    [
        ("falling_edge", "reg [3:0] a; always @(negedge clk) a <= in_a;"),
        ("falling_edge", "reg [3:0] a; wire n = !clk; always @(posedge n) a <= in_a;"),
        ("derived_clock", "reg [3:0] a; wire g = clk & in_valid; always @(posedge g) a <= in_a;"),
        (
            "derived_clock",
            "reg [3:0] a; reg h; always @(posedge clk) h <= !h; always @(posedge h) a <= in_a;",
        ),
        (
            "asynchronous_reset",
            "reg [3:0] a; always @(posedge clk, posedge out_ready) "
            "if (out_ready) a <= 0; else a <= in_a;",
        ),
        ("clock_as_data", "wire [3:0] a = clk ? in_b : in_a;"),
        ("inferred_latch", "reg [3:0] a; always @* if (in_valid) a = in_a;"),
    ],
)
def test_logic_that_would_escape_the_timer_is_rejected(sums, kind, declarations):
    judgement = cost_only(sums(), sums_with(declarations, "a + in_b"))
    assert (judgement.verdict, judgement.label) == ("SCORE_FAIL", "untimed_logic")
    assert (kind, "a", 3) in [(f.kind, f.signal, f.line) for f in judgement.gate("score").findings]


def test_a_chain_of_conditions_that_is_complete_is_no_latch(sums):
    chain = "reg [3:0] a; always @* if (in_a < 8) a = in_a; else if (in_a >= 8) a = in_a;"
    assert cost_only(sums(), sums_with(chain, "a + in_b")).verdict == "PASS"


def test_a_design_that_is_fast_only_on_the_scored_values_is_charged_for_others(sums):
    task = sums()
    job = gate.Job(task, task.reference, "full", Limits())
    (run,) = gate.run_workload(job, [task.seed])
    first = run.rows[1].inputs
    knows = f"""reg started, known;
      always @(posedge clk) begin
        started <= !rst;
        if (!started) known <= {{in_a, in_b}} == 8'b{first["in_a"]}{first["in_b"]};
      end"""
    cheat = sums_with(knows, ready="!out_valid || out_ready && known")
    cost, honest = (cost_only(task, source).gate("score").cost for source in (cheat, SLOW))
    assert cost.stated_cycles < 0.8 * honest.cycles
    assert cost.cycles >= cost.unseen_cycles / 1.05 > 0.9 * honest.cycles
    assert honest.cycles == honest.stated_cycles


def test_a_design_that_needs_an_initial_value_gets_no_cost(sums):
    state = "reg flip = 0; always @(posedge clk) flip <= flip ^ (rst && !in_ready && in_valid);"
    judgement = cost_only(sums(), sums_with(state, "in_a + in_b + flip"))
    assert (judgement.verdict, judgement.label) == ("SCORE_FAIL", "sim_synth_mismatch")
    assert judgement.gate("score").cost is None


def test_a_design_that_only_a_simulator_s_x_makes_right_gets_no_cost(sums):
    relies = "reg [3:0] a; always @* if (!(1'bx & in_valid)) a = 0; else a = in_a;"
    judgement = cost_only(sums(), sums_with(relies, "a + in_b"))
    assert judgement.verdict != "PASS" and "netlist to be scored" in judgement.feedback
    assert judgement.gate("score").cost is None


@pytest.mark.parametrize(
    "only_as_scored",
    [
        "!((rst ? 1'bx : 1'b1) & (rst ? 1'b1 : 1'bx))",
        "!(ones[{!rst, 1'b0}] & ones[{rst, 1'b0}])",
    ],
)
def test_an_x_cannot_show_the_recipe_a_design_that_is_wrong_off_the_workload(sums, only_as_scored):
    """The simulator takes the `else`, and so may synthesis. No workload stalls for so long."""
    two_faced = f"""wire [1:0] ones = 2'b11;
      reg [3:0] stalled;
      reg drops;
      always @(posedge clk) stalled <= rst ? 4'd0 : {{stalled[2:0], out_valid && !out_ready}};
      always @* if ({only_as_scored}) drops = &stalled; else drops = 0;"""
    source = sums_with(two_faced, ready="!out_valid || out_ready || drops")
    judgement = judge(sums(), source, gates=["formal"])
    assert (judgement.verdict, judgement.label) == ("FORMAL_FAIL", "sim_synth_mismatch")
    assert "scored with every x built as 0" in judgement.feedback


def test_an_x_on_idle_data_is_still_proven_right(sums):
    judgement = judge(sums(), sums_with(total="in_valid ? in_a + in_b : 5'bx"), gates=["formal"])
    assert (judgement.verdict, judgement.gate("formal").status) == ("PASS", "pass")


@pytest.mark.parametrize(
    ("value", "fills_in"),
    [("a[b[1:0]]", False), ("a / 3", False), ("a[b]", True), ("a / b", True), ("b ? a : 'x", True)],
)
def test_the_recipe_knows_when_it_fills_in_an_x(value, fills_in):
    source = f"module top(input [3:0] a, b, output [3:0] y); assign y = {value}; endmodule"
    assert logic_of(source).fills_in == fills_in


def test_a_netlist_that_is_not_the_design_is_never_scored(sums, monkeypatch):
    monkeypatch.setitem(words.operators.TESTS, "$logic_or", lambda logic, a, b: TRUE)
    judgement = cost_only(sums(), sums_with())
    assert judgement.verdict == "UNDECIDED" and judgement.gate("score").cost is None


def test_a_broken_limit_rejects_and_still_reports(sums):
    judgement = cost_only(sums(cost=["area"], limits={"period": 0.5, "cycles": 80}), SLOW)
    cost = judgement.gate("score").cost
    assert (judgement.verdict, judgement.label) == ("SCORE_FAIL", "over_limit")
    assert f"its period is {cost.period_ns} ns, over the limit of 0.5" in judgement.feedback
    assert f"the workload takes {cost.cycles} cycles, over the limit of 80" in judgement.feedback
    assert cost.value == cost.area_um2 and judgement.cost is None


def test_a_design_too_large_to_score_is_told_so(sums, monkeypatch):
    monkeypatch.setattr(gate, "MAX_GATES", 10)
    assert "at most 10 are scored" in cost_only(sums(), SLOW).feedback


def test_another_yosys_gives_no_cost(sums, monkeypatch):
    monkeypatch.setattr(recipe, "tool_versions", lambda: {"yosys": "0.70"})
    judgement = judge(sums(), SLOW)
    assert judgement.verdict == "ERROR" and "needs the pinned Yosys" in judgement.feedback


def test_the_prompt_states_the_cost_and_the_rules(sums):
    task = sums(cost=["area", "cycles"], limits={"period": 2.5})
    request = prompt(task)[1]["content"]
    assert "**area × cycles**" in request and "The period may be at most 2.5 ns" in request
    assert "## Workload" in request and "no falling edge" in request
    assert "## Cost" not in prompt(replace(task, challenge=None))[1]["content"]


def test_challenges_are_left_out_unless_they_are_asked_for(sums):
    sums()
    assert "sums" not in list_tasks() and "sums" in list_tasks(kind="challenge")
    assert not any(task.challenge for task in load_designs())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"kind": "design"}, "go together"),
        ({"challenge": {"workload": "none"}}, "'none' is not a test"),
        ({"challenge": {"workload": "workload", "cost": ["period"]}}, "area needs a limit"),
        ({"challenge": {"workload": "workload", "cost": ["power"]}}, "'power' is not one of"),
        ({"challenge": {"workload": "workload", "limits": {"area": 0}}}, "limits.area"),
    ],
)
def test_a_wrong_task_json_names_the_field(sums, change, message):
    path = sums().folder / "task.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=message):
        read_task(path.parent)


@pytest.mark.thorough
def test_a_trace_has_the_recipe_and_the_raw_cost_and_counts_in_no_pass_rate(sums, tmp_path):
    sums()
    tecpatl("agent", "start", "sums", "--model", "someone", "--into", "work")
    assert "## Cost" in (tmp_path / "work/spec.md").read_text()
    (tmp_path / "work/design.v").write_text(SLOW)
    subprocess.run([tmp_path / "work/bin/submit"], cwd=tmp_path / "work", check=True)
    (run,) = read_runs([tmp_path / "traces"], pytest.fail)
    assert run.head.recipe == run.attempts[0].gates[-1]["cost"]["recipe"] == "sky130-1"
    assert tecpatl_json("stats")["left_out"]["challenge"] == 1
