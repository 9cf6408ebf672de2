"""Two clocks in the testbench, the formal gate, feedback and `new`."""

import random
from pathlib import Path

import pytest
from click.testing import CliRunner
from small_designs import COUNTER, counter

from tecpatl import judge, load_task
from tecpatl.cli import cli
from tecpatl.gates.assurance import assurance_of
from tecpatl.reports.waveform import waveform
from tecpatl.tasks.suite import load_tasks
from tecpatl.templating import render
from tecpatl.testbench.clocks import Clocks
from tecpatl.testbench.table import CycleTable

EVENTS = load_task("event_crossing")
DOMAINS = {n: {"reset": {"port": f"{n}_rst", "active": 1}, "ports": [f"{n}_in"]} for n in "ab"}


def steps(clocks, count, **inputs):
    idle = dict.fromkeys(["a_rst", "b_rst", "a_in", "b_in"], 0)
    return [clocks.step(idle | inputs) for _ in range(count)]


def rising(rows):
    return ["a" * row["a"] + "b" * row["b"] for row in rows]


@pytest.fixture
def clocks():
    return Clocks(DOMAINS, random.Random(1))


def test_edges_come_in_the_order_of_their_times(clocks):
    clocks.run({"a": 2, "b": 3}, {"b": 1})
    assert rising(steps(clocks, 7)) == ["a", "b", "a", "ab", "a", "b", "a"]
    assert rising(steps(clocks, 2, a_rst=1, b_rst=1)) == ["ab", "ab"]


def test_an_input_changes_only_after_its_own_edge(clocks):
    clocks.run({"a": 1, "b": 3})
    steps(clocks, 2)
    rows = steps(clocks, 3, a_in=1, b_in=1)
    assert [(row["a_in"], row["b"], row["b_in"]) for row in rows] == [
        (1, 0, 0),
        (1, 1, 0),
        (1, 0, 1),
    ]


def test_a_round_needs_every_clock_and_no_reset(clocks):
    steps(clocks, 9, b_rst=1)
    assert not clocks.have_run(1, since=0)
    clocks.run({"a": 1, "b": 3})
    steps(clocks, 7)
    assert (clocks.have_run(2, since=0), clocks.have_run(3, since=0)) == (True, False)


def test_the_sweep_has_each_clock_faster_and_edges_that_meet_or_not(clocks):
    runs = [rising(steps(clocks, 40)) for _ in clocks.sweep()]
    assert (set(runs[0]), set(runs[1])) == ({"ab"}, {"a", "b"})
    assert any(run.count("a") > 5 * run.count("b") > 0 for run in runs)
    assert any(run.count("b") > 5 * run.count("a") > 0 for run in runs)


def test_one_clock_has_no_crossing_gate():
    judgement = judge(COUNTER, counter(), gates=["crossing"])
    assert "crossing" not in [gate.name for gate in judgement.gates]


@pytest.mark.parametrize("gate", ["sim", "netlist", "formal"])
def test_a_lost_pulse_is_shown_step_by_step(gate):
    merged = EVENTS.reference.replace("pulses <= next_gray(pulses)", "pulses <= events_seen")
    judgement = judge(EVENTS, merged, gates=[gate])
    assert "the rule `lost` is broken in step" in judgement.feedback
    assert "step | src_clk dst_clk " in judgement.feedback
    stored = judgement.gate(gate).to_json()
    tables = [test["table"] for test in stored.get("tests", ()) if "table" in test]
    table = CycleTable.from_json(tables[0] if tables else stored["proof"]["counterexample"])
    lanes = waveform(table).lanes
    assert [lane.name for lane in lanes if lane.role == "clock"] == ["src_clk", "dst_clk"]


def test_the_formal_gate_finds_a_pulse_that_comes_after_a_long_silence():
    impatient = EVENTS.reference.replace(
        "assign dst_pulse = pulses != events_seen;",
        "reg [3:0] wait_for; wire due = pulses != events_seen;\n"
        "always @(posedge dst_clk) wait_for <= dst_rst || due ? 0 : wait_for + 1;\n"
        "assign dst_pulse = due || &wait_for;",
    )
    judgement = judge(EVENTS, impatient, gates=["formal"])
    assert judgement.verdict == "FORMAL_FAIL" and "`extra`" in judgement.feedback


def test_a_falling_edge_is_never_proven_as_a_rising_one():
    falling = EVENTS.reference.replace("posedge dst_clk", "negedge dst_clk")
    assert judge(EVENTS, falling, gates=["formal"]).verdict == "UNDECIDED"


def test_a_pass_is_only_as_strong_as_its_crossings():
    crossing = {"name": "crossing", "status": "undecided", "proof": {"searched_cycles": 9}}
    assurance = assurance_of([crossing, {"name": "formal", "status": "pass"}])
    assert str(assurance) == "searched for 9 cycles"


def test_each_spec_states_the_rules_that_new_writes():
    spec = render("tecpatl.validation", "new_clocks/spec.md.j2", module="any")
    rules = spec[spec.index("## Clocks and resets") :]
    tasks = [task for task in load_tasks() if task.interface.has_several_clocks]
    assert len(tasks) >= 3 and all(task.spec().endswith(rules) for task in tasks)


@pytest.mark.parametrize("depth", [["--quick"], pytest.param([], marks=pytest.mark.exhaustive)])
def test_a_new_task_validates(depth, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    CliRunner().invoke(cli, ["new", "pulse_sync", "--clocks"])
    assert Path("tasks/pulse_sync/checker.v").exists()
    result = CliRunner().invoke(cli, ["validate", "pulse_sync", "--jobs", "1", *depth])
    assert result.exit_code == 0, result.output
