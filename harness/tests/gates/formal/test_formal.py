import pytest
from small_designs import COUNTER, COUNTS, INVERTER, counter, judged, write_inverter
from small_proofs import (
    counter_task,
    formal,
    glitch_at,
    outcome,
    with_a_short_search,
    without_engines,
)

from tecpatl.gates.formal import engines, gate, hunt
from tecpatl.gates.formal.engines import Engine
from tecpatl.gates.job import Job
from tecpatl.gates.judge import judge
from tecpatl.tasks.suite import bundled_tasks
from tecpatl.tasks.task import read_task
from tecpatl.tools.limits import Limits

FIFO = read_task(bundled_tasks() / "fifo_8x8")
WIRE_PORTS = "input clk, input rst, input en, output [3:0] count"


class TestOutcomes:
    def test_a_z_is_free_where_it_is_masked_and_wrong_elsewhere(self):
        masked = FIFO.reference.replace("= words[rd_ptr]", "= empty ? 8'hzz : words[rd_ptr]")
        assert outcome(formal(FIFO, masked)) == "proven"
        assert outcome(formal(COUNTER, glitch_at(20).replace("4'd0", "4'bz"))) == "refuted"

    def test_a_latch_that_is_only_ever_cleared_can_be_compared(self, tmp_path):
        logic = "reg low; always @* if (a[0]) low = 0; assign y = ~a | {2{low & a[0]}};"
        design = INVERTER.replace("assign y = ~a;", logic)
        assert outcome(formal(read_task(write_inverter(tmp_path)), design)) == "proven"

    def test_another_encoding_is_proven(self):
        downwards = counter(
            """
            reg [3:0] left;
            always @(posedge clk) if (rst) left <= 15; else if (en) left <= left - 1;
            assign count = 15 - left;
            """,
            ports=WIRE_PORTS,
        )
        judgement = judged(downwards, "formal")
        assert (judgement.verdict, outcome(judgement)) == ("PASS", "proven")

    def test_a_bug_beyond_the_testbench_is_refuted_and_marked_as_a_hole(self):
        judgement = judge(COUNTER, glitch_at(901))
        proof = judgement.gate("formal").proof
        assert (judgement.verdict, judgement.label) == ("FORMAL_FAIL", "logic_bug")
        assert proof.testbench_hole
        assert sum(cycle["en"] and not cycle["rst"] for cycle in proof.inputs) == 901
        (mismatch,) = proof.counterexample.mismatches
        assert (mismatch.signal, mismatch.expected, mismatch.actual) == ("count", "0101", "0000")
        assert str(proof.counterexample) in judgement.feedback
        assert len(judgement.feedback.splitlines()) < 25

    def test_without_sim_a_refutation_is_no_hole(self):
        assert not judged(glitch_at(3), "formal").gate("formal").proof.testbench_hole

    def test_the_counterexample_is_the_same_on_every_run(self):
        first, second = (judged(glitch_at(3) + " " * n, "formal").feedback for n in (1, 2))
        assert first == second

    def test_undecided_passes_and_says_how_deep(self, monkeypatch):
        without_engines(monkeypatch)
        with_a_short_search(monkeypatch)
        monkeypatch.setattr(hunt, "DEEP", Engine("orpos; bmc3 -F 40", 5))
        judgement = judged(glitch_at(40_001), "formal")
        result = judgement.gate("formal")
        assert (judgement.verdict, result.status) == ("PASS", "undecided")
        assert (result.proof.depth, result.proof.open_outputs) == (39, ("count",))
        assert f"{result.proof.searched_cycles:,} searched cycles" in result.reason
        # The depth is exact: 39 cycles show the counts 0 to 38.
        monkeypatch.setattr(hunt.Hunt, "_search_until", lambda *_: ())
        assert outcome(judged(glitch_at(38), "formal")) == "refuted"

    @pytest.mark.parametrize(("effort", "seconds"), [(1, 2), (4, 8), (99, 30)])
    def test_effort_multiplies_an_engines_time_up_to_the_limit(self, monkeypatch, effort, seconds):
        given, run = [], engines.run
        monkeypatch.setattr(engines, "run", lambda *args: given.append(args[2]) or run(*args))
        judge(COUNTER, glitch_at(3), gates=["formal"], limits=Limits(proof_effort=effort))
        assert max(limits.cpu_seconds for limits in given) == seconds

    def test_a_task_can_skip_the_gate_with_a_reason(self, tmp_path):
        task = counter_task(tmp_path, formal={"skip": "Its latency is free."})
        result = formal(task, glitch_at(3)).gate("formal")
        assert (result.status, result.reason) == ("skipped", "Its latency is free.")


class TestHardProofs:
    @pytest.mark.parametrize(
        ("stored", "expected"),
        [
            ("wr_data", "proven"),
            ("wr_data | (head == 15 && tail == 9 ? 8'h20 : 8'h00)", "refuted"),
            ("head == 15 && tail == 9 && wr_data == 8'hA5 ? 8'h00 : wr_data", "refuted"),
        ],
    )
    def test_a_fifo_with_other_pointers(self, stored, expected):
        source = f"""
        module fifo_8x8(input clk, rst, wr_en, input [7:0] wr_data, input rd_en,
                        output [7:0] rd_data, output full, empty, output [3:0] count);
          reg [7:0] slots[0:7];
          reg [3:0] head, tail;
          assign count = head - tail, empty = count == 0, full = count == 8;
          assign rd_data = slots[tail[2:0]];
          always @(posedge clk)
            if (rst) {{head, tail}} <= 0;
            else begin
              if (wr_en && !full) begin slots[head[2:0]] <= {stored}; head <= head + 1; end
              if (rd_en && !empty) tail <= tail + 1;
            end
        endmodule
        """
        assert outcome(formal(FIFO, source)) == expected

    @pytest.mark.parametrize(("flaw", "expected"), [("0", "proven"), ("a == 173", "refuted")])
    def test_a_multiplier_of_shifts_and_additions(self, tmp_path, flaw, expected):
        head = "module inverter(input [7:0] a, b, output reg [15:0] y);"
        files = {"reference.v": f"{head} always @* y = a * b; endmodule"}
        task = write_inverter(tmp_path, files=files, inputs={"a": 8, "b": 8}, outputs={"y": 16})
        source = f"""{head}
          always @* begin
            y = {flaw} && b == 91;
            for (int i = 0; i < 8; i++) if (b[i]) y = y + (a << i);
          end
        endmodule"""
        assert outcome(formal(read_task(task), source)) == expected


class TestWhatTheSpecLeavesOpen:
    DOUBLE_STEP_FROM_9 = counter(COUNTS.replace("count + 1", "count + (count == 9 ? 2 : 1)"))

    def test_an_assumption_excuses_what_only_illegal_inputs_show(self, tmp_path):
        task = counter_task(tmp_path, formal={"assume": ["!(en && count == 9)"]})
        assert outcome(formal(task, self.DOUBLE_STEP_FROM_9)) == "proven"
        assert outcome(formal(task, glitch_at(9))) == "refuted"
        assert outcome(formal(COUNTER, self.DOUBLE_STEP_FROM_9)) == "refuted"

    def test_a_mask_excuses_an_output_only_while_it_is_false(self, tmp_path):
        task = counter_task(tmp_path, formal={"compare_when": {"count": "count != 5"}})
        assert outcome(formal(task, glitch_at(5))) == "proven"
        assert outcome(formal(task, glitch_at(6))) == "refuted"

    @pytest.mark.parametrize(
        ("declaration", "state"), [("reg was;", "was"), ("reg was[0:1];", "was[rst]")]
    )
    def test_a_monitor_gives_a_contract_its_own_state(self, tmp_path, declaration, state):
        written = state.replace("rst", "rst && !rst")
        monitor = [declaration, f"always @(posedge clk) {written} <= en && !rst;"]
        contract = {"monitor": monitor, "assume": [f"rst || !(en && {state})"]}
        tired = counter(
            """
            reg rest;
            always @(posedge clk) rest <= en && !rst;
            always @(posedge clk) if (rst) count <= 0; else if (en && !rest) count <= count + 1;
            """
        )
        assert outcome(formal(counter_task(tmp_path, formal=contract), tired)) == "proven"
        assert outcome(formal(COUNTER, tired)) == "refuted"

    @pytest.mark.thorough
    def test_a_point_that_only_the_terse_spec_leaves_open(self):
        fork = FIFO.reference.replace("wr_en && !full", "wr_en && (!full || rd_en)")
        assert fork != FIFO.reference
        assert formal(FIFO, fork, spec_level="terse").label == "assumption_mismatch"
        assert formal(FIFO, fork).label == "logic_bug"

    def test_a_bug_beside_such_a_point_is_a_bug(self):
        overwrites = FIFO.reference.replace("wr_en && !full", "wr_en")
        judgement = formal(FIFO, overwrites, spec_level="terse")
        assert judgement.label == "logic_bug"
        assert not judgement.gate("formal").proof.inputs[-1]["rd_en"]

    def test_reset_lasts_as_long_as_in_the_testbench(self, tmp_path):
        slow_to_settle = counter(
            """
            reg dirty, dirtier;
            always @(posedge clk) {dirtier, dirty} <= {dirty, dirty && !rst};
            reg [3:0] value;
            always @(posedge clk) if (rst) value <= 0; else if (en) value <= value + 1;
            assign count = value ^ dirtier;
            """,
            ports=WIRE_PORTS,
        )
        task = counter_task(tmp_path, reset={"port": "rst", "active": 1, "cycles": 2})
        assert outcome(formal(task, slow_to_settle)) == "proven"
        assert outcome(formal(COUNTER, slow_to_settle)) == "refuted"


class TestNoVacuousProof:
    @pytest.mark.parametrize(
        "contract",
        [
            {"assume": ["en", "!en"]},
            {"assume": ["!rst"]},
            {"assume": ["rst"]},
            {"compare_when": {"count": "1'b0"}},
            {"compare_when": {"count": "rst"}},
            {"assume": ["!en"], "compare_when": {"count": "count == 3"}},
        ],
        ids=str,
    )
    def test_a_contract_that_compares_nothing_is_our_error(self, tmp_path, contract):
        judgement = formal(counter_task(tmp_path, formal=contract), glitch_at(3))
        assert (judgement.verdict, judgement.label) == ("ERROR", "harness_error")
        assert "vacuous" in judgement.gate("formal").reason

    @pytest.mark.parametrize("expression", ["enable", "en &&"])
    def test_a_contract_that_does_not_compile_is_our_error(self, tmp_path, expression):
        judgement = formal(counter_task(tmp_path, formal={"assume": [expression]}), counter())
        assert judgement.verdict == "ERROR"
        assert "task.json" in judgement.gate("formal").reason

    def test_an_unknown_module_is_never_proven(self):
        source = counter("mystery inside_(.clk(clk), .q(count));", ports=WIRE_PORTS)
        assert judged(source, "formal").verdict == "LINT_FAIL"

    def test_a_module_marked_as_a_black_box_is_never_proven(self):
        source = counter(
            "mystery inside_(.q(count));",
            before="(* blackbox *) module mystery(output [3:0] q); assign q = 0; endmodule",
            ports=WIRE_PORTS,
        )
        assert judged(source, "formal").verdict in ("LINT_FAIL", "SYNTH_FAIL", "FORMAL_FAIL")

    def test_an_unknown_module_in_the_reference_is_our_error(self, tmp_path):
        reference = counter("mystery inside_(.q(count));", ports=WIRE_PORTS)
        assert formal(counter_task(tmp_path, reference), counter()).verdict == "ERROR"

    @pytest.mark.parametrize(
        "edge", ["negedge clk", "posedge en", "posedge clk or posedge rst"], ids=str
    )
    def test_another_edge_is_refuted(self, edge):
        source = counter(COUNTS.replace("posedge clk", edge))
        assert outcome(judged(source, "formal")) == "refuted"

    @pytest.mark.parametrize(("gate", "verdict"), [("sim", "SIM_FAIL"), ("formal", "FORMAL_FAIL")])
    def test_inputs_may_change_while_the_clock_is_high(self, gate, verdict):
        """This is right only if the inputs hold until the falling edge."""
        source = counter(
            """
            reg [3:0] base;
            reg at_rise, at_fall;
            always @(posedge clk) base <= rst ? 4'd0 : base + at_rise;
            always @(posedge clk) at_rise <= en && !rst;
            always @(negedge clk) at_fall <= en && !rst;
            assign count = base + (clk ? at_rise : at_fall);
            """,
            ports=WIRE_PORTS,
        )
        assert judged(source, gate).verdict == verdict

    def test_a_falling_edge_between_registers_is_proven(self):
        source = counter(
            """
            reg [3:0] following;
            always @(negedge clk) following <= count + 1;
            always @(posedge clk) if (rst) count <= 0; else if (en) count <= following;
            """
        )
        assert outcome(judged(source, "sim", "formal")) == "proven"

    def test_the_same_edge_by_another_route_is_proven(self):
        source = counter("wire late = !clk;\n" + COUNTS.replace("posedge clk", "negedge late"))
        assert outcome(judged(source, "formal")) == "proven"

    @pytest.mark.parametrize("edge", ["posedge clk", "negedge clk"])
    @pytest.mark.parametrize("initial", ["", " = 0"])
    def test_state_that_no_reset_reaches_may_start_at_any_value(self, initial, edge):
        source = counter(
            f"""
            reg [3:0] secret{initial};
            always @({edge}) secret <= {{secret[2:0], secret[3]}};
            always @(posedge clk)
              if (rst) count <= 0;
              else if (secret == 4'b1011) count <= 7;
              else if (en) count <= count + 1;
            """
        )
        judgement = judged(source, "sim", "formal")
        proof = judgement.gate("formal").proof
        assert judgement.verdict == "FORMAL_FAIL"
        assert proof.power_up["secret"].bit_count() == 3
        assert not proof.testbench_hole
        assert "secret" in judgement.feedback

    def test_only_an_edit_is_compared_from_the_references_own_state(self, tmp_path):
        never_reset = counter("always @(posedge clk) if (en) count <= count + 1;")
        task = counter_task(tmp_path, never_reset)
        assert formal(task, never_reset).verdict != "PASS"
        assert gate.check_edit(Job(task, never_reset, "full", Limits())).status == "pass"
        assert gate.check_edit(Job(COUNTER, never_reset, "full", Limits())).status == "fail"

    def test_unknown_values_are_not_chosen_to_suit_the_proof(self):
        source = counter(COUNTS.replace("count + 1", "count == 15 ? 4'bxxxx : count + 1"))
        assert outcome(judged(source, "formal")) == "refuted"


class TestCombinational:
    def test_proven(self, tmp_path):
        source = INVERTER.replace("~a", "2'd3 - a")
        assert outcome(formal(read_task(write_inverter(tmp_path)), source)) == "proven"

    def test_refuted_with_the_one_input_that_shows_it(self, tmp_path):
        source = INVERTER.replace("~a", "a == 2 ? 2'd0 : ~a")
        proof = formal(read_task(write_inverter(tmp_path)), source).gate("formal").proof
        assert proof.inputs == ({"a": 2},)
        assert [(m.expected, m.actual) for m in proof.counterexample.mismatches] == [("01", "00")]

    def test_a_constant_is_refuted(self, tmp_path):
        source = INVERTER.replace("~a", "2'd3")
        assert outcome(formal(read_task(write_inverter(tmp_path)), source)) == "refuted"
