"""Yosys is spared its look ahead of simulation only where it would find nothing."""

import random

import pytest
from small_designs import COUNTER, NET_PORTS, beside, counter, through

from tecpatl.gates.job import Job
from tecpatl.gates.slang.client import parse_trusted
from tecpatl.gates.synth import check_structure
from tecpatl.tasks.task import FULL
from tecpatl.tools.limits import Limits

PLAIN = {
    "register": counter(),
    "initial_value": beside("initial count = 0;"),
    "net": through("wire [3:0] next = count + 1;"),
    "block": through("reg [3:0] next; always @* begin next = count; if (en) next = count + 1; end"),
}
DEFECTIVE = {
    "two_blocks": beside("always @(posedge clk) count <= 0;"),
    "drives_an_input": beside("assign en = rst;"),
    "net_and_its_initialiser": through("wire [3:0] next = 0; assign next = count;"),
    "twice_in_one_assign": through("wire [3:0] next; assign {next, next} = {count, ~count};"),
    "loop": through("wire [3:0] next, other; assign next = other + 1, other = next;"),
    "compound": through("reg [3:0] next; always @* next += count;"),
    "increment": through("reg [3:0] next; always @* if (en) next++; else next = 0;"),
    "through_a_module": through(
        "wire [3:0] next; add one(next, next);",
        before="module add(input [3:0] a, output [3:0] y); assign y = a + 1; endmodule",
    ),
    "through_a_gate": through("wire [3:0] next; not (next[0], next[0]);"),
}
STATEMENTS = [
    "assign {net} = {any} ^ {any};",
    "assign {net}[0] = {any}[1];",
    "always @* {variable} = {any} + 1;",
    "always @* if ({any}[0]) {variable} = {any};",
    "always @* {variable}[{any}[1:0]] = en;",
    "always @* begin {variable} = {any}; {variable} = {any} & {any}; end",
    "always @(posedge clk) {variable} <= {any};",
    "initial {variable} = 0;",
]


def is_plain(source):
    return parse_trusted(source, COUNTER.module, Limits()).plainly_wired


def has_defect(source):
    return check_structure(Job(COUNTER, source, FULL, Limits())) is not None


@pytest.mark.parametrize("name", PLAIN)
def test_an_ordinary_design_is_plain(name):
    assert is_plain(PLAIN[name])


@pytest.mark.parametrize("name", DEFECTIVE)
def test_a_defect_is_left_to_yosys(name):
    assert has_defect(DEFECTIVE[name]) and not is_plain(DEFECTIVE[name])


def test_yosys_finds_no_defect_in_a_random_design_that_is_plain():
    rng, kinds = random.Random(1), {"net": ["count", "n"], "variable": ["u", "v"]}
    kinds["any"] = [*kinds["net"], *kinds["variable"], "given", "given"]

    class Names(dict):
        def __missing__(self, kind):
            return rng.choice(kinds[kind])

    declared = "wire [3:0] n, given = {4{en}}; reg [3:0] u, v;\n"
    bodies = (
        "\n".join(s.format_map(Names()) for s in rng.choices(STATEMENTS, k=2)) for _ in range(200)
    )
    plain = list(filter(is_plain, (counter(declared + body, ports=NET_PORTS) for body in bodies)))
    assert len(plain) > 5 and list(filter(has_defect, plain)) == []
