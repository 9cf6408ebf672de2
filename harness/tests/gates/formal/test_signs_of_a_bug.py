"""A counterexample that does not replay, or a miter that cannot be built, is never a pass."""

import pytest
from small_designs import COUNTER, COUNTS, counter, judged, write_inverter
from small_proofs import formal, glitch_at, outcome
from small_suites import imported, top, write_verilog_eval

from tecpatl.gates.formal import gate
from tecpatl.gates.formal.replay import Replay
from tecpatl.gates.yosys import Refusal
from tecpatl.tasks.suite import load_task
from tecpatl.tasks.task import read_task

MUX = load_task("mux_5way")
# A simulator takes the `else` of an unknown condition, and to the miter it may be either.
UNKNOWN_CONDITION = """
wire [1:0] table_ = {{1'b0, rst}};
always @(posedge clk)
  if (rst) count <= 0;
  else if (count == 1 && table_[count + 1]) count <= 9;
  else if (en) count <= count + {step};
"""


def test_a_harmless_x_does_not_hide_a_bug_behind_it():
    judgement = formal(COUNTER, counter(UNKNOWN_CONDITION.format(step="(count == 13 ? 2 : 1)")))
    assert judgement.verdict == "FORMAL_FAIL"


@pytest.mark.thorough
def test_a_harmless_x_does_not_hide_a_late_one_that_reaches_an_output():
    source = counter(
        """
        reg [3:0] zeros [0:2];
        reg [1:0] turn;
        reg [15:0] idle;
        always @(posedge clk) {zeros[0], zeros[1], zeros[2]} <= 0;
        always @(posedge clk) turn <= rst ? 0 : turn + 1;
        always @(posedge clk) idle <= rst || en ? 0 : idle + 1;
        always @(posedge clk)
          if (rst) count <= 0;
          else if (zeros[turn] != 0) count <= 9;
          else if (en) count <= idle == 40000 ? 4'bx : count + 1;
        """
    )
    assert formal(COUNTER, source).label == "logic_bug"


def test_an_x_that_neither_simulator_nor_chip_shows_is_proven_on_the_netlist():
    source = counter(COUNTS.replace("else if (en)", "else if (en || (count == 1 && 1'bx))"))
    result = formal(COUNTER, source).gate("formal")
    assert (result.status, result.proof.outcome) == ("pass", "proven")
    assert "for its netlist only" in result.reason


@pytest.mark.parametrize(
    "logic",
    [
        "wire [3:0] t = good; assign y = {good[3:1], t[{rare, 2'b00}]};",
        "wire [3:0] t [0:1]; assign t[0] = good, t[1] = good; assign y = t[{rare, a[0]}];",
        "reg [3:0] t [0:1]; always @* {t[0], t[1]} = {2{good}}; assign y = t[2 * rare + a[0]];",
        "assign y = good % {3'd0, !rare} | good & {4{!rare}};",
        "assign y = (good | {4{rare}}) / {3'd0, !rare} & (rare ? good : 4'hF);",
        # Each is wrong only for half of the inputs that make an x, and right as Yosys builds it.
        *(
            f"""wire [3:0] t = {{4{{{sign}good[0]}}}}; reg r; assign y = {{good[3:1], r}};
            always @* if ({sign}t[{{rare, 2'b00}}]) r = 1; else r = 0;"""
            for sign in ("", "!")
        ),
    ],
    ids=["bit", "wire_array", "split_array", "remainder", "quotient", "if", "if_not"],
)
def test_an_x_that_yosys_would_settle_in_the_designs_favour_is_still_an_x(logic):
    source = f"""
    module mux_5way(input [2:0] sel, input [3:0] a, b, c, d, e, output [3:0] y);
      wire [3:0] good = {{e, d, c, b, a, 4'd0}} >> 4 * sel;
      wire rare = {{a, b, c, d, e}} == 20'h5B3F1;
      {logic}
    endmodule"""
    assert formal(MUX, source).label == "logic_bug"
    assert outcome(formal(MUX, source.replace("= {a, b, c, d, e} ==", "= 0 &&"))) == "proven"


@pytest.mark.parametrize(("last", "expected"), [("0", "proven"), ("1", "refuted")])
def test_a_table_that_an_initial_block_fills_is_compared(last, expected):
    rom = f"""
    reg [3:0] after [0:15]; integer i;
    initial begin for (i = 0; i < 15; i = i + 1) after[i] = i + 1; after[15] = {last}; end
    """
    source = counter(rom + COUNTS.replace("count + 1", "after[count]"))
    assert outcome(formal(COUNTER, source)) == expected


def test_counterexamples_that_never_replay_give_no_verdict(monkeypatch):
    monkeypatch.setattr(Replay, "difference", lambda *_: None)
    judgement = judged(glitch_at(3), "formal")
    assert (judgement.verdict, judgement.verdict.exit_status) == ("UNDECIDED", 3)
    assert "the simulator shows no difference" in judgement.feedback


def test_a_miter_that_cannot_be_built_gives_no_verdict(monkeypatch):
    build, source = gate.build, counter()

    def refusing(job, design, *rest):
        is_reference = design is gate.elaborate_reference(job)
        return build(job, design, *rest) if is_reference else Refusal("No cell $new.", False, False)

    monkeypatch.setattr(gate, "build", refusing)
    judgement = judged(source, "formal")
    assert judgement.verdict == "UNDECIDED"
    assert "No cell $new." in judgement.feedback


def test_a_difference_from_an_imported_reference_has_its_own_label(tmp_path):
    ports = "input [1:0] a, output logic [1:0] y"
    suite = write_verilog_eval(tmp_path, Flip=(ports, "assign y = ~a;"))
    _, task = imported("verilog-eval", suite, tmp_path / "tasks", "Flip")
    judgement = formal(task, top(ports, "assign y = a == 2 ? 0 : ~a;"))
    assert (judgement.verdict, judgement.label) == ("FORMAL_FAIL", "reference_mismatch")


def table_task(root, signed, values):
    """Its reference looks `y` up in a table, by two operands of three bits."""
    head = f"module inverter(input {signed} [2:0] a, b, output {signed} [5:0] y);"
    bits = "".join(f"{value % 64:08b}" for value in reversed(values))
    body = f"wire [511:0] all = 512'b{bits}; assign y = all[{{a, b, 3'd0}} +: 6];"
    files = {"reference.v": f"{head} {body} endmodule"}
    return head, read_task(
        write_inverter(root, files=files, inputs={"a": 3, "b": 3}, outputs={"y": 6})
    )


def truncated(a, b):
    return int(a / b)


def power(a, b):
    return a**b if b >= 0 else {1: 1, -1: (-1) ** -b}.get(a, 0)


@pytest.mark.parametrize("signed", ["", "signed"])
@pytest.mark.parametrize(
    ("expression", "meaning"),
    [
        ("a == 0 ? 6'sd0 : a ** b", lambda a, b: a and power(a, b)),
        ("6'sd2 ** b", lambda a, b: power(2, b)),
        ("6'sd3 ** b", lambda a, b: power(3, b)),
        ("a ** 3", lambda a, b: a**3),
        ("b == 0 ? 6'sd0 : a / b", lambda a, b: b and truncated(a, b)),
        ("b == 0 ? 6'sd0 : a % b", lambda a, b: b and a - b * truncated(a, b)),
        ("a >>> b", lambda a, b: a >> b % 8),
        ("a <<< b", lambda a, b: a << b % 8),
        ("a === b", lambda a, b: a == b),
        ("a !== b", lambda a, b: a != b),
        ("~^{a, b}", lambda a, b: 1 - ((a % 8).bit_count() + (b % 8).bit_count()) % 2),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.thorough
def test_an_operator_means_in_the_miter_what_the_standard_says(
    tmp_path, signed, expression, meaning
):
    numbers = [0, 1, 2, 3, -4, -3, -2, -1] if signed else range(8)
    head, task = table_task(tmp_path, signed, [meaning(a, b) for a in numbers for b in numbers])
    assert outcome(formal(task, f"{head} assign y = {expression}; endmodule")) == "proven"


@pytest.mark.parametrize(
    ("following", "verdict"),
    [
        ("((count + 1) * 4 + 3) / 4 % 16", "PASS"),
        ("(count + 1) % 8", "FORMAL_FAIL"),
        ("(count * 6'd3 + 6'd3) / 6'd3", "PASS"),
        ("count + 5'd1 + $unsigned(5'($signed({en, en}) / 5'sd2))", "PASS"),
    ],
    ids=["halved", "wrong_remainder", "by_three", "signed_rounds_to_zero"],
)
def test_division_by_a_constant_is_compared_exactly(following, verdict):
    assert formal(COUNTER, counter(COUNTS.replace("count + 1", following))).verdict == verdict
