"""Streams on named bits of wider ports."""

import json
import random

import pytest

from tecpatl import InputError, judge
from tecpatl.gates.cost import gate
from tecpatl.tasks.task import read_task
from tecpatl.testbench.signals import Signals
from tecpatl.training.wiring import cycles_to_earn

TASK = {
    "schema_version": 1,
    "title": "Pins",
    "difficulty": "easy",
    "kind": "challenge",
    "challenge": {"workload": "workload"},
    "module": "pins",
    "inputs": {"clk": 1, "rst": 1, "a": 6, "b": 2},
    "outputs": {"y": 8},
    "clock": "clk",
    "reset": {"port": "rst", "active": 1, "cycles": 1},
    "seed": 1,
}
SIGNALS = {
    "in_valid": "a[0]",
    "out_ready": "a[1]",
    "in_x": "a[5:4], b",
    "in_ready": "y[0]",
    "out_valid": "y[1]",
    "out_next": "y[7:4]",
}
DESIGN = """
module pins(input clk, rst, input [5:0] a, input [1:0] b, output [7:0] y);
  wire [3:0] next = {a[5:4], b} + 4'd1;
  assign y = {next, 2'b10, a[0], a[1]};
endmodule
"""
TESTS = """
from tecpatl.testbench import Bench
from tecpatl.testbench.channels import Sink, Source, SparePins
from tecpatl.testbench.scoreboard import Scoreboard
from tecpatl.testbench.workload import run_workload

bench = Bench(__file__, covers={"stall": lambda _, p: p.out_valid and not p.out_ready})

@bench.test
async def workload(tb):
    source, sink = Source(tb, "in_"), Sink(tb, "out_")
    SparePins(tb, y=0b1000)
    board = Scoreboard(source, sink, lambda r: {"out_next": (r["in_x"] + 1) % 16}, wait=2)
    await run_workload(board, [{"in_x": x} for x in range(16)], burst=8, rest=3, one_in=4, stall=2)
"""


def pins_task(folder, signals=SIGNALS):
    (folder := folder / "pins").mkdir()
    (folder / "task.json").write_text(json.dumps(TASK | {"signals": signals}))
    (folder / "spec.md").write_text("Add one.")
    (folder / "reference.v").write_text(DESIGN)
    (folder / "test_pins.py").write_text(TESTS)
    return read_task(folder)


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    return pins_task(tmp_path_factory.mktemp("signals"))


def test_split_undoes_merge_and_other_bits_stay():
    rng, signals = random.Random(1), Signals.parse(SIGNALS, TASK["inputs"], TASK["outputs"])
    for _ in range(100):
        a, x, valid = rng.getrandbits(6), rng.getrandbits(4), rng.getrandbits(1)
        ports = signals.merge({"in_x": x, "a": a, "b": rng.getrandbits(2), "in_valid": valid})
        assert ports == {"a": x >> 2 << 4 | a & 0b1110 | valid, "b": x & 3}
        assert signals.split({"a": f"{ports['a']:06b}", "b": f"{ports['b']:02b}"}) == {
            "in_valid": str(valid),
            "out_ready": str(a >> 1 & 1),
            "in_x": f"{x:04b}",
        }


@pytest.mark.parametrize(
    ("signals", "problem"),
    [
        ({"b": "a[0]"}, "b is already the name of a port"),
        ({"s": "c[0]"}, "'c[0]' must be PORT, PORT[BIT] or PORT[HIGH:LOW]"),
        ({"s": "a[6]"}, "a[6] must run downwards, within a[5:0]"),
        ({"s": "a[0:1]"}, "a[0:1] must run downwards"),
        ({"s": "a[0], y[0]"}, "s joins an input and an output"),
        ({"s": "a[2:1]", "t": "a"}, "a[2] is in both s and t"),
    ],
)
def test_a_bad_signal_is_refused(tmp_path, signals, problem):
    with pytest.raises(InputError) as error:
        pins_task(tmp_path, signals)
    assert problem in str(error.value)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("4'd1", "4'd2", "in_x = 0; expected out_next = 1; the design gives out_next = 2"),
        ("a[0], a[1]", "1'bx, a[1]", "The design gives out_valid = x"),
        ("2'b10", "{1'b1, a[2]}", "Expected y = 8'h08; the design gives y = 8'h0C"),
    ],
)
def test_feedback_uses_the_names(task, old, new, said):
    feedback = judge(task, DESIGN.replace(old, new), gates=["sim"]).feedback
    assert said in feedback
    assert "y in_ready out_valid out_next" in feedback


def test_the_report_says_where_the_cycles_go(task):
    streams = judge(task, DESIGN, gates=["score"]).gate("score").cost.streams
    assert [(s.valid, s.is_input, s.moved, s.refused, s.idle) for s in streams] == [
        ("in_valid", True, 16, 8, 3),
        ("out_valid", False, 16, 8, 3),
    ]


def test_the_named_bits_are_recorded_for_the_scored_netlist(task, monkeypatch):
    runs = []
    monkeypatch.setattr(gate, "first_difference", lambda _, given: runs.extend(given))
    judge(task, DESIGN, gates=["score"])
    assert {row.before["y"][4:6] for row in runs[0].rows[1:]} == {"xx"}
    assert runs[0].rows[1].before["y"][:7] == "0001xx1"
    assert cycles_to_earn(task) == {}
