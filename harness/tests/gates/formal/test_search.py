"""What the search finds by itself, and how it tells of it."""

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner
from small_designs import COUNTER, COUNTS, counter, write_inverter
from small_proofs import (
    counter_task,
    formal,
    glitch_at,
    outcome,
    with_a_short_search,
    without_engines,
)

from tecpatl.cli import cli
from tecpatl.gates.formal.lead_up import lead_up
from tecpatl.gates.formal.miter import Stretch, Witness
from tecpatl.gates.judge import judge
from tecpatl.tasks.suite import load_task
from tecpatl.tasks.task import read_task
from tecpatl.testbench.table import CycleTable, Row

CASES = sorted(Path(__file__).with_name("cases").glob("*.v"))


def miscounting(state, when):
    """A counter that takes a double step `when`, which may read the registers of `state`."""
    return counter(state + COUNTS.replace("count + 1", f"count + 1 + ({when})"))


def after_waiting(cycles):
    idle = "reg [31:0] idle; always @(posedge clk) idle <= rst || en ? 0 : idle + 1;\n"
    return miscounting(idle, f"idle >= {cycles}")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
@pytest.mark.thorough
def test_a_bug_that_the_testbench_misses_is_rejected(case):
    source = case.read_text()
    judgement = judge(load_task(re.match(r"// task: (\w+);", source)[1]), source)
    assert judgement.verdict == "FORMAL_FAIL"
    assert len(judgement.feedback.splitlines()) < 70


class TestWithoutTheProver:
    @pytest.fixture(autouse=True)
    def only_the_search(self, monkeypatch):
        without_engines(monkeypatch)

    def test_a_long_wait_is_found_and_told_in_a_few_lines(self):
        judgement = formal(COUNTER, after_waiting(70_000))
        proof = judgement.gate("formal").proof
        assert proof.lead_up == ("cycle 0: rst = 1, en = 0", "cycle 1: rst = 0")
        assert 70_002 <= proof.counterexample.rows[-1].cycle < 140_000
        assert proof.inputs == ()
        assert "  cycle 1: rst = 0\n" in judgement.feedback
        assert f"edge of cycle {proof.counterexample.rows[-1].cycle - 1}." in judgement.feedback

    def test_a_long_sequence_is_found_a_step_at_a_time(self):
        code = "0110100011101011000100111101001010011100"
        lock = f"""
            wire [63:0] code = 64'b{code[::-1]};
            reg [5:0] step;
            always @(posedge clk) step <= !rst && en == code[step] ? step + 1 : 0;
        """
        proof = formal(COUNTER, miscounting(lock, "step == 40")).gate("formal").proof
        assert "".join(str(cycle["en"]) for cycle in proof.inputs[-41:]) == f"{code}1"

    def test_a_value_that_the_design_never_spells_is_solved_for(self, tmp_path):
        head = "module inverter(input [47:0] a, output [1:0] y);"
        files = {"reference.v": f"{head} assign y = ~a[1:0]; endmodule"}
        files["test_inverter.py"] = (write_inverter(tmp_path) / "test_inverter.py").read_text()
        task = read_task(write_inverter(tmp_path, files=files, inputs={"a": 48}))
        source = f"{head} assign y = ~a[1:0] ^ ((a ^ a >> 7) == 48'h9E3779B97F4A); endmodule"
        ((a,),) = (cycle.values() for cycle in formal(task, source).gate("formal").proof.inputs)
        assert a ^ a >> 7 == 0x9E3779B97F4A

    def test_a_cause_long_before_the_table_is_shown(self):
        armed = """
            reg [8:0] fuse;
            always @(posedge clk)
              fuse <= rst ? 0 : fuse != 0 ? fuse + !fuse[8] : en && count == 2;
        """
        proof = formal(COUNTER, miscounting(armed, "fuse[8]")).gate("formal").proof
        assert proof.counterexample.rows[0].cycle > 250
        assert any("en = 1" in line for line in proof.lead_up)
        assert len(proof.lead_up) <= 4

    def test_it_keeps_to_the_assumptions(self, tmp_path, monkeypatch):
        monitor = ["reg was;", "always @(posedge clk) was <= en && !rst;"]
        task = counter_task(
            tmp_path, formal={"monitor": monitor, "assume": ["rst || !(en && was)"]}
        )
        inputs = formal(task, glitch_at(201)).gate("formal").proof.inputs
        enables = "".join(str(cycle["en"]) for cycle in inputs[1:])
        assert (enables.count("1"), enables.count("11")) == (201, 0)

    def test_its_counterexample_is_the_same_on_every_run(self):
        first, second = (formal(COUNTER, glitch_at(301) + " " * n).feedback for n in (1, 2))
        assert "cycle 301" in first
        assert first == second

    def test_effort_buys_cycles_and_the_pass_says_how_many(self, tmp_path, monkeypatch):
        with_a_short_search(monkeypatch)
        (design := tmp_path / "design.v").write_text(after_waiting(4_000_000_000))

        def run(*options):
            return CliRunner().invoke(cli, ["judge", COUNTER.name, str(design), *options]).stdout

        usual, more = (json.loads(run("--json", "--effort", n))["assurance"] for n in ("1", "20"))
        assert (usual["level"], more["level"]) == ("searched", "searched")
        assert more["searched_cycles"] > 4 * usual["searched_cycles"]
        assert run().endswith(f"PASS (searched for {usual['searched_cycles']:,} cycles)\n")

    def test_a_falling_edge_design_is_searched_too(self):
        slow = "reg [9:0] age; always @(negedge clk) age <= count == 0 ? 0 : age + 1;\n"
        assert outcome(formal(COUNTER, miscounting(slow, "count != 0 && age == 600"))) == "refuted"


def test_a_lead_up_keeps_the_lone_change_among_hundreds():
    stretches = [Stretch({"tick": n % 2, "key": int(n >= 150)}, 2) for n in range(300)]
    lines = lead_up(
        Witness((), tuple(stretches)), {"tick": 1, "key": 1}, CycleTable((Row(593, {}, {}, {}),))
    )
    assert (lines[0], lines[-1]) == ("cycle 1: tick = 0, key = 0", "cycle 591: tick = 1")
    assert "cycles 25 to 543: tick changes 260 times; key = 1 in cycle 301" in lines
    assert len(lines) == 37
