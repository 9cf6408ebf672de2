"""`exchange`, on a buffer of one word in a real simulator."""

import pytest
from small_designs import write_inverter

from tecpatl.gates.simulator.icarus import compile_design
from tecpatl.gates.testbenches import run_testbench
from tecpatl.tasks.task import read_task
from tecpatl.tools.limits import Limits

BUFFER = """
module inverter(input clk, rst, in_valid, out_ready, input [1:0] a,
                output in_ready, output reg out_valid, output reg [1:0] y);
  assign in_ready = !out_valid;
  always @(posedge clk) begin
    out_valid <= !rst && (out_valid ? !out_ready : in_valid);
    if (in_ready) y <= ~a;
  end
endmodule
"""
PREAMBLE = """
from tecpatl.testbench.stream import exchange

class Buffer(Model):
    def reset(self): self.y = None
    def edge(self, pins):
        if self.y is None: self.y = 3 - pins.a if pins.in_valid else None
        elif pins.out_ready: self.y = None
    def outputs(self, pins):
        return {"in_ready": self.y is None, "out_valid": self.y is not None, "y": self.y}

bench = Bench(__file__, Buffer, covers={})

def words(sent, received):
    return [{"a": a} for a in sent], [{"y": y} for y in received]
"""
RIGHT = {
    "always_ready": "assert await exchange(tb, *words([1, 2], [2, 1])) == 4",
    "stalled": "assert await exchange(tb, *words([1, 2], [2, 1]), ready=(0, 0, 1)) == 6",
    "nothing": "assert await exchange(tb, [], []) == 0",
    "only_sends": "assert await exchange(tb, *words([1], [])) == 1; tb.expect(y=2)",
    "only_receives": "await tb.cycle(in_valid=1); assert await exchange(tb, *words([], [3])) == 1",
    "longest_wait": "await exchange(tb, *words([1, 2], [2, 1]), ready=[0] * 100 + [1])",
}
WRONG = {
    "other_word": (
        "await exchange(tb, *words([1, 2], [2, 3]))",
        "y is 1, expected 3, before the rising clock edge of cycle 4",
    ),
    "extra_word": (
        "await exchange(tb, *words([1, 2, 3], [2]))",
        "ValueError: the model gives more words than the test expects",
    ),
    "missing_word": (
        "await exchange(tb, *words([1], [2, 1]))",
        "ValueError: the model has stopped, with 0 words to send and 1 to receive",
    ),
    "wait_too_long": (
        "await exchange(tb, *words([1, 2], [2, 1]), ready=[0] * 101 + [1])",
        "ValueError: the model has stopped, with 1 words to send and 2 to receive",
    ),
}


def simulate(root, bodies, verilog=BUFFER):
    tests = "".join(f"@bench.test\nasync def {n}(tb):\n    {b}\n" for n, b in bodies.items())
    folder = write_inverter(
        root,
        PREAMBLE + tests,
        inputs={"clk": 1, "rst": 1, "in_valid": 1, "out_ready": 1, "a": 2},
        outputs={"in_ready": 1, "out_valid": 1, "y": 2},
        clock="clk",
        reset={"port": "rst", "active": 1, "cycles": 1},
    )
    assert compile_design(root, {"design.v": verilog}, ["inverter"], Limits()) is None
    return run_testbench(read_task(folder), root, Limits(), record=True)


@pytest.fixture(scope="module")
def simulation(tmp_path_factory):
    bodies = RIGHT | {name: body for name, (body, _) in WRONG.items()}
    return simulate(tmp_path_factory.mktemp("stream"), bodies)


def result(simulation, name):
    return next(test for test in simulation.tests if test.name == name)


@pytest.mark.parametrize("name", RIGHT)
def test_it_ends_as_the_last_word_moves(simulation, name):
    assert result(simulation, name).passed, result(simulation, name).message


def test_an_offer_stands_until_it_is_accepted_and_ready_repeats_its_pattern(simulation):
    _reset, *cycles = simulation.recording["stalled"]
    driven = {port: [int(row.inputs[port], 2) for row in cycles] for port in cycles[0].inputs}
    assert driven == {
        "rst": [0, 0, 0, 0, 0, 0],
        "in_valid": [1, 1, 1, 1, 0, 0],
        "a": [1, 2, 2, 2, 2, 2],
        "out_ready": [0, 0, 1, 0, 0, 1],
    }


@pytest.mark.parametrize("name", WRONG)
def test_a_test_that_disagrees_with_the_model_is_named(simulation, name):
    assert result(simulation, name).message == WRONG[name][1]


def test_a_design_that_never_accepts_fails_at_once(tmp_path):
    never_ready = BUFFER.replace("in_ready = !out_valid", "in_ready = !out_valid && !in_valid")
    (test,) = simulate(tmp_path, {"stalled": RIGHT["stalled"]}, never_ready).tests
    assert test.message == "in_ready is 0, expected 1, before the rising clock edge of cycle 1"
