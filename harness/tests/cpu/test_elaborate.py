"""Where a tool could choose a result for itself, the one that is simulated is the one built."""

import subprocess
from itertools import product

import pytest

from tecpatl.cpu.elaborate import elaborate, first_match
from tecpatl.cpu.isa import signed
from tecpatl.tools.eda import toolchain

HEADER = "module core (input clock, input [2:0] a, b, output logic [2:0] y);\n"
INPUTS = [*product(range(8), repeat=2)]
# Each pair of inputs is held over one clock edge.
BENCH = """module bench;
  reg clock = 0; reg [2:0] a, b; wire [2:0] y; integer n;
  core core (.clock(clock), .a(a), .b(b), .y(y));
  initial for (n = 0; n < 64; n++) begin
    {a, b} = n; #1 clock = 1; #1 clock = 0; $display("%d", y);
  end
endmodule"""


def read(body):
    return elaborate(f"{HEADER}{body}\nendmodule\n")


def outputs(folder, verilog):
    """Icarus shows a result that is left open as x."""
    (folder / "all.v").write_text(verilog + BENCH)
    subprocess.run([toolchain().iverilog, "-g2012", "all.v"], cwd=folder, check=True)
    return subprocess.check_output([toolchain().vvp, "a.out"], cwd=folder, text=True).split()


def mapped(folder, rtlil):
    (folder / "core.il").write_text(rtlil)
    script = "read_rtlil core.il; synth -top core; write_verilog -noattr gates.v"
    subprocess.run([toolchain().yosys, "-q", "-p", script], cwd=folder, check=True)
    return (folder / "gates.v").read_text()


def quotient(a, b):
    return int(a / b) if b else 0


def case(word):
    arms = "a[0]: y = 1; b[0]: y = 2; default: y = 4;"
    return f"always_comb {word} case (1'b1) {arms} endcase", lambda a, b: a & 1 or 2 * (b & 1) or 4


def array(low, high):
    """Words that are never written hold 5."""
    return (
        f"""logic [2:0] m[{low}:{high}];
        initial for (int i = {low}; i <= {high}; i++) m[i] = 5;
        always @(posedge clock) if (a == b) m[a] <= a;
        assign y = m[b];""",
        lambda a, b: (b if a >= b else 5) if low <= b <= high else 0,
    )


MEANINGS = {
    "unique": case("unique"),
    "unique0": case("unique0"),
    "no_arm": (
        "always_comb unique case (a) 0: y = b; 1: y = 7; endcase",
        lambda a, b: {0: b, 1: 7}.get(a, 0),
    ),
    "divide": ("assign y = a / b;", quotient),
    "remainder": ("assign y = a % b;", lambda a, b: b and a % b),
    "signed_divide": (
        "assign y = $signed(a) / $signed(b);",
        lambda a, b: quotient(signed(a, 3), signed(b, 3)),
    ),
    "signed_remainder": (
        "assign y = $signed(a) % $signed(b);",
        lambda a, b: b and signed(a, 3) - signed(b, 3) * quotient(signed(a, 3), signed(b, 3)),
    ),
    "constant_zero_divisor": ("wire [2:0] z = b & 0; assign y = ~(a / z);", lambda a, b: 7),
    "past_a_vector": ("assign y = a[b];", lambda a, b: a >> b & 1),
    "past_an_array": array(0, 4),
    "before_an_array": array(1, 7),
    "past_a_rom": (
        "logic [2:0] m[5]; initial for (int i = 0; i < 5; i++) m[i] = 7 - i; assign y = m[a];",
        lambda a, b: 7 - a if a < 5 else 0,
    ),
    "wide_index": (
        "logic [2:0] m[4]; initial for (int i = 0; i < 4; i++) m[i] = 7 - i; assign y = m[a];",
        lambda a, b: 7 - a % 4,
    ),
    "power_of_two": ("assign y = 2 ** a;", lambda a, b: 2**a),
}


@pytest.mark.parametrize("name", MEANINGS)
def test_simulation_and_synthesis_get_one_meaning(name, tmp_path):
    body, meaning = MEANINGS[name]
    design, expected = read(body), [str(meaning(a, b) & 7) for a, b in INPUTS]
    assert outputs(tmp_path, design.verilog) == expected
    assert outputs(tmp_path, mapped(tmp_path, design.rtlil)) == expected


@pytest.mark.parametrize(
    ("body", "words", "line"),
    [
        ("assign y = a ** b;", "only a power of 2", 2),
        (
            "logic [2:0] m[-2:1]; always @(posedge clock) m[$signed(a)] <= b; assign y = m[0];",
            "the array m may have no negative index",
            None,
        ),
        ("always @* for (int i = 0; i < 200000; i++) y = a;", "unroll limit", 2),
    ],
)
def test_a_refusal_names_its_cause(body, words, line):
    (finding,) = read(body)
    assert words in finding.message and finding.line == line


def test_a_long_loop_may_fill_a_table():
    table = "logic [2:0] m[8192]; initial for (int i = 0; i < 8192; i++) m[i] = 1;"
    assert "[8191]" in read(f"{table} always @(posedge clock) m[a] <= b; assign y = m[b];").verilog


def test_only_the_keyword_unique_is_rewritten():
    names = "begin : is_unique if (a) begin : \\unique if (b) unique_case = 1;"
    assert first_match(names) == names
