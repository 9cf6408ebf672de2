from dataclasses import replace

import pytest
from small_designs import COUNTER

from tecpatl.mutation.mutants import diff, generate

SAMPLE = replace(
    COUNTER,
    reference="""\
`define STEP(x) ((x) + 4'd3)
// Größe: a + b in a comment stays.
module sample(input clk, rst, input signed [3:0] a, input [1:0] at, output reg [3:0] q, output y);
  assign y = a[at] & !q[2];
  always @(posedge clk)
    if (rst) q <= 4'd5;
    else if (a < 2) q <= {q[2:1], 2'b10} >> 1;
    else q <= `STEP(q);
endmodule
""",
)


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("operator", "a[at] | !q[2]"),
        ("operator", "a[at] & q[2]"),
        ("operator", "(a <= 2)"),
        ("operator", "2'b10} << 1"),
        ("operand", "y = a[at];"),
        ("constant", "(a < 3)"),
        ("constant", "2'b11}"),
        ("condition", "if (1'b0) q <= 4'd5"),
        ("condition", "if (!(a < 2))"),
        ("dropped_statement", "if (rst) ;"),
        ("edge", "@(negedge clk)"),
        ("reset_value", "q <= 4'd6"),
        ("index", "!q[3]"),
        ("index", "{q[1:0],"),
        ("index", "a[(at) + 1'b1]"),
        ("signedness", "input  [3:0] a"),
        ("signedness", "input signed [1:0] at"),
    ],
)
def test_each_kind_of_fault(kind, text):
    assert [mutant.kind for mutant in generate(SAMPLE) if text in mutant.source][:1] == [kind]


def test_each_mutant_is_distinct_and_changes_one_line_of_code():
    mutants = generate(SAMPLE)
    assert len({m.source for m in mutants}) == len({m.name for m in mutants}) == len(mutants)
    for mutant in mutants:
        pairs = zip(SAMPLE.reference.split("\n"), mutant.source.split("\n"), strict=True)
        assert [n for n, (old, new) in enumerate(pairs, 1) if old != new] == [mutant.line]
        assert mutant.line > 2


def test_the_seed_decides_the_mutants():
    assert generate(SAMPLE, 1) == generate(SAMPLE, 1)
    assert len({tuple(generate(SAMPLE, seed)) for seed in range(8)}) > 1


def test_a_diff_shows_the_edit():
    edge = next(mutant for mutant in generate(SAMPLE) if mutant.kind == "edge")
    assert "-  always @(posedge clk)\n+  always @(negedge clk)" in diff(SAMPLE, edge)


def test_the_size_of_an_array_is_no_index():
    task = replace(SAMPLE, reference="module sample; reg words[3 * 16]; endmodule")
    assert not [mutant for mutant in generate(task) if mutant.kind == "index"]
