"""Playing a recorded testbench back gives what cocotb gives, and is used only where it must."""

import pytest
from small_designs import (
    COUNTER,
    COUNTS,
    INVERTER,
    INVERTER_TESTS,
    counter,
    judged,
    write_inverter,
)

from tecpatl import reward
from tecpatl.gates import lint, sim
from tecpatl.gates.job import Job
from tecpatl.gates.judge import judge
from tecpatl.tasks.manifest import load_manifest
from tecpatl.tasks.suite import load_task, task_folders
from tecpatl.tasks.task import FULL, read_task
from tecpatl.tools.limits import Limits


def both_ways(task, source):
    """The tests' results by playback and by cocotb, or None where the design is not played."""
    job = Job(task, source, FULL, Limits())
    played = None if lint.check(job).label else sim._played_back(job)
    return played and (played[1].tests, sim._simulated(job)[1].tests)


ODD_COUNTERS = {
    "falling_edge": COUNTS.replace("posedge", "negedge"),
    "no_reset": "always @(posedge clk) count <= count + en;",
    "state_left_by_a_failed_test": "initial count = 0;\nalways @(posedge clk) count <= count + en;",
    "clocked_by_an_input": "initial count = 0;\nalways @(posedge en) count <= rst ? 0 : count + 1;",
    "sees_the_first_inputs": "initial count = 0;\nalways @(negedge clk, negedge en) count++;",
    "latch": "always @* if (clk) count = {rst, en};",
    "asynchronous_reset": COUNTS.replace("posedge clk", "posedge clk or posedge rst"),
}


@pytest.mark.parametrize("name", ODD_COUNTERS)
def test_a_design_that_is_sensitive_to_timing_fails_as_under_cocotb(name):
    played, simulated = both_ways(COUNTER, counter(ODD_COUNTERS[name]))
    assert played == simulated and not all(test.passed for test in played)


def test_a_design_that_prints_results_passes_no_test_by_them():
    lines = "".join(f"\\ndesign 0 test {number}" for number in range(len(COUNTER.tests)))
    # vvp quotes the string that a full queue has no room for.
    body = f'string full[$:1];\ninitial repeat (20) full.push_back("{lines}\\n");'
    played, simulated = both_ways(COUNTER, counter(body))
    assert played == simulated and not any(test.passed for test in played)
    assert reward(COUNTER, counter(body)).value == 0.1


@pytest.mark.parametrize("body", ["assign en = 0;", "pulldown (en);"])
def test_a_design_that_drives_an_input_is_rejected_before_it_is_played_to(body):
    assert judged(counter(f"{COUNTS}\n{body}")).verdict == "SYNTH_FAIL"


@pytest.mark.parametrize(
    "task_name",
    [
        pytest.param(name, marks=() if name == COUNTER.name else pytest.mark.exhaustive)
        for name in task_folders()
    ],
)
def test_named_mutants_get_the_same_results_as_under_cocotb(task_name):
    whole = load_task(task_name)
    task = whole.at_each_setting()[0]
    if sim.playback_of(task, Limits()) is None:
        pytest.skip("its testbench is not played back")
    wrong = [d for d in load_manifest(whole) if d.verdict == "SIM_FAIL" and d.label != "timeout"]
    pairs = [pair for design in wrong if (pair := both_ways(task, design.source))]
    assert pairs and [played for played, _ in pairs] == [simulated for _, simulated in pairs]


@pytest.mark.parametrize(("kind", "width"), [("byte", 8), ("integer", 32), ("longint", 64)])
def test_a_port_of_an_integer_type_is_read_as_its_bits(tmp_path, kind, width):
    bench = """
from tecpatl.testbench import Bench, Model

class Inverts(Model):
    def outputs(self, pins):
        return {"y": ~pins.a}

bench = Bench(__file__, Inverts, covers={})

@bench.test
async def inverts(tb):
    for a in (0, 1, 100):
        await tb.cycle(a=a)
"""
    design = "module inverter(input {0} a, output {0} y); always @* y = {1}; endmodule"
    files = {
        "test_inverter.py": bench,
        "reference.v": design.format(f"logic [{width - 1}:0]", "~a"),
    }
    task = read_task(
        write_inverter(tmp_path, files=files, inputs={"a": width}, outputs={"y": width})
    )
    for value, is_right in [("~a", True), ("'x", False)]:
        played, simulated = both_ways(task, design.format(kind, value))
        assert played == simulated and simulated[0].passed == is_right


def test_a_bus_model_takes_ports_of_integer_types():
    task = load_task("axis_downsizer")
    design = task.reference.replace("wire [31:0] s_axis_tdata", "var int s_axis_tdata")
    design = design.replace("reg  [ 7:0] m_axis_tdata", "byte m_axis_tdata")
    assert "var int" in design and "byte m_axis" in design
    assert judge(task, design, gates=["sim"]).verdict == "PASS"


def test_a_check_that_is_made_after_the_edge_fails_then(tmp_path):
    bench = """
from tecpatl.testbench import Bench, Model

class Silent(Model):
    def outputs(self, pins):
        return {"y": None}

bench = Bench(__file__, Silent, covers={})

@bench.test
async def late(tb):
    await tb.cycle(a=1)
    await tb.cycle(a=2)
    tb.expect_before(y=1)
    tb.expect(y=2)
"""
    design = "module inverter(input clk, rst, input [1:0] a, output reg [1:0] y);\n{}\nendmodule"
    right = "always @(posedge clk) y <= a;"
    folder = write_inverter(
        tmp_path,
        files={"test_inverter.py": bench, "reference.v": design.format(right)},
        inputs={"clk": 1, "rst": 1, "a": 2},
        clock="clk",
        reset={"port": "rst", "active": 1, "cycles": 1},
    )
    played, simulated = both_ways(read_task(folder), design.format(right.replace("a;", "~a;")))
    assert played == simulated
    assert played[0].message == "y is 2, expected 1, before the rising clock edge of cycle 2"
    assert played[0].table.rows[-1].after == {"y": "01"}


@pytest.mark.parametrize(
    "body",
    [
        "import cocotb; await tb.cycle(a=0); assert cocotb.top.y.value == 3",
        "await tb.cycle(a=0); assert getattr(tb, '_dri' + 'ver').last_row.before",
        "try: await tb.cycle(a=0)\n    except AssertionError: pass",
    ],
    ids=["cocotb", "reads_an_output", "catches_a_failure"],
)
def test_a_testbench_that_may_act_on_what_the_design_does_is_not_played_back(tmp_path, body):
    extra = f"\n\n@bench.test\nasync def extra(tb):\n    {body}\n"
    task = read_task(write_inverter(tmp_path, INVERTER_TESTS + extra))
    assert sim.playback_of(task, Limits()) is None
    assert judge(task, INVERTER, gates=["sim"]).verdict == "PASS"


def test_cocotb_runs_only_for_the_reference(monkeypatch):
    sim.playback_of(COUNTER, Limits())
    monkeypatch.delattr("tecpatl.gates.testbenches.run_cocotb")
    assert judged(counter()).verdict == "PASS"
    assert judged(counter(ODD_COUNTERS["no_reset"])).verdict == "SIM_FAIL"
