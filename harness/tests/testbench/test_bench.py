"""The testbench helpers, inside a real simulator."""

import pytest
from small_designs import (
    COUNTER,
    COUNTS,
    INVERTER,
    NET_PORTS,
    counter,
    judged,
    write_inverter,
)

from tecpatl.gates.simulator.icarus import compile_design
from tecpatl.gates.testbenches import run_testbench
from tecpatl.tasks.task import read_task
from tecpatl.testbench import signed
from tecpatl.testbench.table import show
from tecpatl.tools.limits import Limits


def simulate(task, verilog, folder):
    """Without lint, which would refuse delays."""
    assert compile_design(folder, {"design.v": verilog}, [task.module], Limits()) is None
    return run_testbench(task, folder, Limits())


def messages(root, bodies, verilog=INVERTER, preamble="", **fields):
    tests = "".join(f"@bench.test\nasync def t{n}(tb):\n    {b}\n" for n, b in enumerate(bodies))
    task = read_task(write_inverter(root, f"{preamble}\n{tests}", **fields))
    return [test.message for test in simulate(task, verilog, root).tests]


def test_the_same_tests_hold_with_delays_on_the_clock_the_inputs_and_the_outputs(tmp_path):
    slow = """
        wire #2 late_clk = clk;
        wire #4 late_en = en;
        reg [3:0] state;
        always @(posedge late_clk) state <= #3 rst ? 0 : state + late_en;
        assign #4 count = state;
    """
    assert simulate(COUNTER, counter(slow, ports=NET_PORTS), tmp_path).passed


@pytest.mark.parametrize(
    "body",
    [
        COUNTS.replace("posedge", "negedge"),
        COUNTS.replace("posedge clk", "posedge clk or negedge clk"),
        "reg [3:0] t;\nalways @(negedge clk) count <= t;\n" + COUNTS.replace("count", "t"),
        "reg [3:0] t;\nalways @* count = clk ? t : 0;\n" + COUNTS.replace("count", "t"),
        "reg [3:0] t;\nalways @* count = rst ? 0 : t;\n" + COUNTS.replace("count", "t"),
        "reg e;\nalways @(negedge clk) e <= en;\n" + COUNTS.replace("(en)", "(e)"),
    ],
    ids=["falling", "both_edges", "late_output", "clock_as_data", "reset_leaks", "early_input"],
)
def test_a_design_that_is_right_at_only_one_moment_of_the_cycle_fails(body):
    assert judged(counter(body), "sim").verdict == "SIM_FAIL"


def test_a_failure_names_the_step_where_there_is_no_clock(tmp_path):
    task = read_task(write_inverter(tmp_path))
    failure = simulate(task, INVERTER.replace("~a", "{!a[1], a[0] ? 1'bx : 1'b1}"), tmp_path).tests[
        0
    ]
    assert failure.message == (
        "y is 2'b1x, expected 2, at step 2 (x is an unknown value and z an undriven one)"
    )
    assert str(failure.table) == (
        "step | a |     y\n   1 | 0 |     3\n   2 | 1 | 2'b1x  <-- expected y = 2"
    )


def test_values_may_be_negative_and_inputs_left_out_are_zero(tmp_path):
    body = "await tb.cycle(a=-2); tb.expect(y=1); await tb.cycle(); tb.expect(y=-1)"
    assert messages(tmp_path, [body]) == [None]


def test_misuse_is_named(tmp_path):
    misuses = {
        "await tb.cycle(b=1)": "b is not one of the inputs a",
        "await tb.cycle(y=1)": "y is not one of the inputs a",
        "await tb.cycle(a=4)": "4 does not fit the 2 bits of a",
        "await tb.cycle(a=-3)": "-3 does not fit the 2 bits of a",
        "await tb.cycle(); tb.expect(y=7)": "7 does not fit the 2 bits of y",
        "await tb.cycle(); tb.expect(a=0)": "a is not one of the outputs y",
        "tb.expect(y=3)": "there is nothing to check until a cycle has run",
        "tb.model.outputs = lambda pins: {}; await tb.cycle()": (
            "the model must give exactly these outputs: ['y']"
        ),
    }
    assert messages(tmp_path, misuses) == [f"ValueError: {text}" for text in misuses.values()]


def test_none_accepts_any_value_even_x(tmp_path):
    body = "tb.model.outputs = lambda pins: {'y': None}; await tb.cycle()"
    assert messages(tmp_path, [body], INVERTER.replace("~a", "2'bx")) == [None]


def test_each_test_has_random_numbers_of_its_own_whatever_ran_before(tmp_path):
    draw = "raise Exception(tb.random.getrandbits(64))"
    first, second = messages(tmp_path, [draw, draw])
    assert first != second
    assert messages(tmp_path, ["tb.random.random()", draw])[1] == second


PIPELINE = """
module inverter(input clk, rst_n, input [1:0] a, output reg [1:0] y);
  reg [1:0] stage;
  always @(posedge clk) begin stage <= rst_n ? ~a : 0; y <= stage; end
endmodule
"""
PIPELINE_MODEL = """
class Pipeline(Model):
    def reset(self): self.stage = self.y = 0
    def edge(self, pins): self.stage, self.y = 3 - pins.a, self.stage
    def outputs(self, pins): return {"y": self.y}

bench = Bench(__file__, Pipeline, covers={})
"""


@pytest.mark.parametrize(("cycles", "message"), [(2, "None"), (1, "y is x, expected 0, after")])
def test_reset_has_the_level_and_length_that_the_task_gives(tmp_path, cycles, message):
    (outcome,) = messages(
        tmp_path,
        ["await tb.cycle(2, a=1); tb.expect_before(y=0); tb.expect(y=2)"],
        PIPELINE,
        PIPELINE_MODEL,
        inputs={"clk": 1, "rst_n": 1, "a": 2},
        clock="clk",
        reset={"port": "rst_n", "active": 0, "cycles": cycles},
    )
    assert str(outcome).startswith(message)


def test_a_cover_point_names_the_tests_that_hit_it(tmp_path):
    task = read_task(write_inverter(tmp_path))
    assert simulate(task, INVERTER, tmp_path).covers == {"all ones": ("high_values",)}


def test_signed_reads_twos_complement():
    assert [signed(value, 3) for value in range(9)] == [0, 1, 2, 3, -4, -3, -2, -1, 0]


@pytest.mark.parametrize(
    ("bits", "text"),
    [
        ("1001", "9"),
        ("1010", "4'hA"),
        ("01010", "5'h0A"),
        ("xxxx", "x"),
        ("zz", "z"),
        ("1x0z", "4'b1x0z"),
    ],
)
def test_a_value_is_shown_in_hexadecimal_unless_bits_are_unknown(bits, text):
    assert show(bits) == text
