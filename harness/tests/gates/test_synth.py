"""The synth gate: each defect with its signal and line, and what is no defect."""

import pytest
from small_designs import (
    COUNTS,
    NEEDS_SLANG,
    NET_PORTS,
    TAKES_NEXT,
    beside,
    counter,
    errors,
    judged,
    marked_line,
    through,
)

from tecpatl.tools.limits import Limits

ADD = "module add(input [3:0] a, b, output [3:0] y); assign y = a + b; endmodule"


def adding(connections, declarations="wire [3:0] next;"):
    return through(f"{declarations}\nadd u({connections}); // <--", before=ADD)


LATCH = "reg [3:0] next;\nalways @* if (en) next = count + 1; // <--"
DEFECTS = {
    "latch_from_if": ("inferred_latch", "next", through(LATCH)),
    "latch_in_always_comb": ("inferred_latch", "next", through(LATCH.replace(" @*", "_comb"))),
    "latch_in_always_latch": ("inferred_latch", "next", through(LATCH.replace(" @*", "_latch"))),
    "latch_when_lowered": (
        "inferred_latch",
        "next",
        through(NEEDS_SLANG + LATCH.replace(" @*", "_comb")),
    ),
    "latch_from_case": (
        "inferred_latch",
        "next",
        through("reg [3:0] next;\nalways @* case ({rst, en}) 1: next = count + 1; endcase // <--"),
    ),
    "latch_that_assigns_itself": (
        "inferred_latch",
        "next",
        through("reg [3:0] next;\nalways @* if (en) next = count + 1; else next = next; // <--"),
    ),
    "latch_in_a_submodule": (
        "inferred_latch",
        "next",
        through(
            "wire [3:0] next; hold u(en, count, next);",
            before="module hold(input en, input [3:0] a, output reg [3:0] y);\n"
            "always @* if (en) y = a + 1; // <--\nendmodule",
        ),
    ),
    "loop": (
        "combinational_loop",
        "next",
        through("wire [3:0] next;\nassign next = next + 1; // <--"),
    ),
    "loop_in_an_always_block": (
        "combinational_loop",
        "next",
        through("reg [3:0] next;\nalways @* next = next + en; // <--"),
    ),
    "loop_that_holds_a_value": (
        "combinational_loop",
        "next",
        through("wire [3:0] next;\nassign next = en ? count + 1 : next; // <--"),
    ),
    "loop_of_plain_wires": (
        "combinational_loop",
        "a",
        through("wire [3:0] next, a; assign next = a; assign a = next; // <--"),
    ),
    "loop_through_a_submodule": (
        "combinational_loop",
        "next",
        through("wire [3:0] next; add u(next, count, next);", before=f"{ADD} // <--"),
    ),
    "loop_when_lowered": (
        "combinational_loop",
        "next",
        through(NEEDS_SLANG + "wire [3:0] next;\nassign next = next + 1; // <--"),
    ),
    "two_always_blocks": (
        "multiple_drivers",
        "count",
        counter(f"{COUNTS}\nalways @(posedge clk) if (rst) count <= 0; // <--"),
    ),
    "two_always_blocks_when_lowered": (
        "multiple_drivers",
        "count",
        counter(f"{NEEDS_SLANG}{COUNTS}\nalways @(posedge clk) if (rst) count <= 0; // <--"),
    ),
    "two_assigns": (
        "multiple_drivers",
        "next",
        through("wire [3:0] next;\nassign next = count + 1;\nassign next = count - 1; // <--"),
    ),
    "two_assigns_when_lowered": (
        "multiple_drivers",
        "next",
        through(
            NEEDS_SLANG
            + "wire [3:0] next;\nassign next = count + 1;\nassign next = count - 1; // <--"
        ),
    ),
    "wire_with_an_initial_value": (
        "multiple_drivers",
        "next",
        through("wire [3:0] next = 0;\nassign next = count + 1; // <--"),
    ),
    "constant_against_logic_when_lowered": (
        "multiple_drivers",
        "next",
        through(NEEDS_SLANG + "wire [3:0] next = 0;\nassign next = count + 1; // <--"),
    ),
    "assign_against_an_always_block": (
        "multiple_drivers",
        "count",
        counter(f"assign count = 0;\n{COUNTS} // <--"),
    ),
    "one_bit_driven_twice": (
        "multiple_drivers",
        "next",
        through("wire [3:0] next = count + 1;\nassign next[2] = !en; // <--"),
    ),
    "an_array_from_two_always_blocks": (
        "multiple_drivers",
        "ram[1]",
        counter(
            """
            reg [3:0] ram [0:1];
            always @(posedge clk) if (rst) ram[1] <= 0;
            always @(posedge clk) if (en && !rst) ram[1] <= ram[1] + 1; // <--
            assign count = ram[1];
            """,
            ports=NET_PORTS,
        ),
    ),
    "temporary_shared_by_two_blocks": (
        "multiple_drivers",
        "t",
        through(
            "reg [3:0] t, sum, next;\nalways @(count) begin t = count + 1; sum = t; end\n"
            "always @(sum) begin t = sum & sum; next = t; end // <--"
        ),
    ),
    "tristate_bus": (
        "multiple_drivers",
        "next",
        through(
            "wire [3:0] next;\nassign next = en ? count + 1 : 4'bz;\n"
            "assign next = en ? 4'bz : count; // <--"
        ),
    ),
    "unused_variable": (
        "multiple_drivers",
        "spare",
        beside("logic spare; assign spare = en; always @(posedge clk) spare <= rst; // <--"),
    ),
    "driven_input": ("multiple_drivers", "en", beside("assign en = !rst; // <--")),
    "implicit_net_in_an_assign": ("implicit_declaration", "go", beside("assign go = en; // <--")),
    "implicit_net_on_a_port": (
        "implicit_declaration",
        "spare",
        beside("not (spare, en); // <--"),
    ),
    "implicit_net_when_lowered": (
        "implicit_declaration",
        "go",
        beside(NEEDS_SLANG + "assign go = en; // <--"),
    ),
    "narrow_input": ("width_mismatch", "u.b", adding(".a(count), .b(en), .y(next)")),
    "wide_input": ("width_mismatch", "u.a", adding(".a({en, count}), .b(4'd1), .y(next)")),
    "wide_output": ("width_mismatch", "u.y", adding("count, 4'd1, next", "wire [4:0] next;")),
    "narrow_output": (
        "width_mismatch",
        "u.y",
        adding(".a(count), .b(4'd1), .y(low)", "wire [2:0] low; wire [3:0] next = count + 1;"),
    ),
    "signed_narrow_input": (
        "width_mismatch",
        "u.b",
        adding(".a(count), .b(one), .y(next)", "wire [3:0] next; wire signed [1:0] one = 1;"),
    ),
    "constant_that_does_not_fit_its_port": ("width_mismatch", "u.b", adding("count, 17, next")),
    "overflowing_literal": (
        "width_mismatch",
        "next",
        through("wire [3:0] next = count + 4'd17; // <--"),
    ),
    "overflowing_literal_in_a_comparison": (
        "width_mismatch",
        "count",
        beside("reg spare;\nalways @* if (count == 4'd16) spare = 1; else spare = 0; // <--"),
    ),
    "overflowing_hex_literal": ("width_mismatch", "N", beside("localparam N = 4'h1F; // <--")),
}


@pytest.mark.parametrize("name", DEFECTS)
def test_a_defect_is_named_with_its_signal_and_line(name):
    kind, signal, source = DEFECTS[name]
    judgement = judged(source)
    assert (judgement.verdict, judgement.label) == ("SYNTH_FAIL", "synth_fail"), judgement.feedback
    found = [(f.kind, f.signal, f.line) for f in errors(judgement)]
    assert found == [(kind, signal, marked_line(source))], judgement.feedback
    hangs_or_gives_x = kind in ("combinational_loop", "multiple_drivers")
    assert judgement.gate("sim").status == ("skipped" if hangs_or_gives_x else "pass")


def test_an_initial_value_is_named_as_the_second_driver():
    source = through("logic [3:0] next = 0;\nassign next = count + 1;")
    assert "give it no initial value" in judged(source).feedback


CARRIES = "wire [4:0] c = {c[3:0] & count, 1'b1};\nwire [3:0] next = count ^ c[3:0];"
COMPLETE_CHAIN = """
reg [3:0] next;
always @*
  if (count < 8) next = count + 1;
  else if (count == 15) next = 0;
  else if (count >= 8) next = count - 15;
"""
SHARED_INDEX = """
integer i;
reg [3:0] sum, next;
always @* for (i = 0; i < 4; i = i + 1) sum[i] = count[i];
always @* begin next = sum; for (i = 0; i < 1; i = i + 1) next = next + 1; end
""".replace("always @*", "always @(count, sum)")
NO_DEFECTS = {
    "dead_latch": beside("reg spare;\nalways @* if (en) spare = rst;"),
    "dead_latch_in_always_comb": beside("logic spare;\nalways_comb if (en) spare = rst;"),
    "dead_latch_when_lowered": beside(NEEDS_SLANG + "logic t;\nalways_comb if (en) t = rst;"),
    "dead_latch_marked_keep": beside("(* keep *) reg spare;\nalways @* if (en) spare = rst;"),
    "temporary_set_in_one_branch": through(
        "logic [3:0] t, next;\n"
        "always_comb if (en) begin t = count + 1; next = t; end else next = 0;"
    ),
    "temporary_set_in_one_branch_when_lowered": through(
        NEEDS_SLANG + "logic [3:0] t, next;\n"
        "always_comb if (en) begin t = count + 1; next = t; end else next = 0;"
    ),
    "full_case_with_no_default": through(
        "reg [3:0] next;\nalways @* case (en) 0: next = count; 1: next = count + 1; endcase"
    ),
    "full_case_with_no_default_when_lowered": through(
        NEEDS_SLANG + "reg [3:0] next;\n"
        "always_comb case (en) 0: next = count; 1: next = count + 1; endcase"
    ),
    "complete_chain_with_no_else": through(COMPLETE_CHAIN),
    "complete_chain_with_no_else_when_lowered": through(NEEDS_SLANG + COMPLETE_CHAIN),
    "carry_chain_on_whole_vectors": through(CARRIES),
    "carry_chain_when_lowered": through(NEEDS_SLANG + CARRIES),
    "carry_chain_by_a_shift": through(
        "wire [3:0] c = (c & count) << 1 | 4'd1;\nwire [3:0] next = count ^ c;"
    ),
    "loop_index_shared_by_two_blocks": through(SHARED_INDEX),
    "loop_index_shared_when_lowered": through(NEEDS_SLANG + SHARED_INDEX),
    "each_bit_from_its_own_block": counter(
        "wire [3:0] next = rst ? 0 : count + en;\n"
        "for (genvar i = 0; i < 4; i++) always @(posedge clk) count[i] <= next[i];"
    ),
    "unsized_constant_on_a_port": adding("count, 1, next"),
    "narrow_constant_on_a_port": adding("count, 1'b1, next"),
    "wide_constant_on_a_port": adding("count, 8'd1, next"),
    "parameter_on_a_port": adding("count, ONE, next", "wire [3:0] next; localparam ONE = 1;"),
    "minus_one_on_a_port": adding("~count, -1, sum", "wire [3:0] sum, next = ~sum;"),
    "unsized_sum_on_a_port": adding("count + 1, '0, next"),
    "truncation_inside_a_connection": adding(
        "low({en, count}), 4'd1, next",
        "wire [3:0] next; function [3:0] low(input [3:0] a); low = a; endfunction",
    ),
    "literal_with_leading_zeros": through("wire [3:0] next = count + 4'h01 + 2'b000;"),
    "most_negative_literal": beside("localparam signed [3:0] LOWEST = -4'sd8, ALL = 4'shF;"),
    "unknown_literal_of_any_length": beside("wire [2:0] spare = en ? 3'hx : 3'b0;"),
}


@pytest.mark.parametrize("name", NO_DEFECTS)
def test_what_is_no_defect_passes(name):
    judgement = judged(NO_DEFECTS[name])
    assert judgement.verdict == "PASS", judgement.feedback
    assert not any("LATCH" in cell for cell in judgement.gate("synth").cells)


def test_a_truncating_assignment_only_warns():
    source = through("wire [7:0] wide = count + 1;\nwire [3:0] next = wide; // <--")
    judgement = judged(source)
    (warning,) = [finding for gate in judgement.gates for finding in gate.findings]
    assert judgement.verdict == "PASS"
    assert (warning.kind, warning.severity) == ("truncation", "warning")
    assert warning.line == marked_line(source)


def test_cells_are_counted():
    cells = judged(counter(), "synth").gate("synth").cells
    assert cells["SDFFE_PP0P"] == 4
    assert 3 <= sum(cells.values()) - 4 <= 12


def test_a_defect_that_breaks_simulation_is_shown_beside_the_failure():
    judgement = judged(counter(f"assign next = count + 1;\n{TAKES_NEXT}"))
    assert judgement.verdict == "SIM_FAIL"
    assert "next is never declared" in judgement.feedback


@pytest.mark.parametrize("edges", ["posedge clk or negedge clk", "posedge clk or posedge en"])
def test_a_block_that_no_flip_flop_can_be_is_unsynthesizable(edges):
    judgement = judged(counter(f"always @({edges}) count <= count + 1; // <--"), "synth")
    assert judgement.verdict == "SYNTH_FAIL", judgement.feedback
    assert [(f.kind, f.line) for f in errors(judgement)] == [("unsynthesizable", 3)]


def test_an_initial_value_that_is_no_constant_is_unsynthesizable():
    judgement = judged(beside("reg last = en;\nalways @(posedge clk) last <= en;"), "synth")
    assert judgement.verdict == "SYNTH_FAIL"
    assert "An initial value must be a constant" in judgement.feedback


def test_logic_too_large_to_build_is_a_timeout():
    cube = "wire [4095:0] a = {1024{count}}, b = a * a * a;\nwire [3:0] next = b[4095:4092];"
    judgement = judged(through(cube), "synth", limits=Limits(cpu_seconds=1))
    assert (judgement.verdict, judgement.label) == ("SYNTH_FAIL", "timeout")
    assert judgement.feedback.startswith("Yosys needs more than 1 s of CPU time. Look for")
