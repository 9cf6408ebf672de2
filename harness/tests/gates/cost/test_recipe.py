"""The cost follows the hardware, and not the way that it was written down."""

import pytest
from small_costs import built, logic_of, recipe_of

from tecpatl.gates.cost.breakdown import Breakdown
from tecpatl.gates.cost.library import FLIP_FLOP
from tecpatl.gates.cost.structure import Builder
from tecpatl.tasks.challenge import MAX_FANOUT, RECIPE
from tecpatl.tasks.linking import Linked
from tecpatl.validation.rewrites import renamed, turned_round

MIXED = """\
module top(input clk, rst, input [1:0] op, input [5:0] a, b, output [5:0] y, output full);
  reg [5:0] total, last, held [0:2];
  reg [1:0] count;
  assign y = total ^ held[op];
  assign full = count == 3 && last != a;
  always @(posedge clk) last <= a < b ? a : b;
  always @(posedge clk) if (op != 3) held[op] <= last & b;
  always @(posedge clk)
    if (rst) {total, count} <= 0;
    else case (op)
      0: total <= total + a * b;
      1: total <= total - last;
      2: count <= count + 1;
    endcase
endmodule
"""
PORTS = ["top", "clk", "rst", "op", "a", "b", "y", "full"]
ARMS = "      0: total <= total + a * b;\n", "      1: total <= total - last;\n"


def accumulator(next_total, width=16, more=""):
    return f"""module top(input clk, input [{width - 1}:0] a, output reg [{width - 1}:0] y);
      {more}
      always @(posedge clk) y <= {next_total};
    endmodule"""


def product(result):
    return result.area * result.period


@pytest.mark.parametrize(
    "copy",
    [
        "// a comment\n" + MIXED.replace(";", " /* another */ ;\n"),
        renamed(MIXED, PORTS, seed=1),
        renamed(MIXED, PORTS, seed=2),
        turned_round(MIXED),
        MIXED.replace("last <= a < b ? a : b;", "if (b > a) last <= a; else last <= b;"),
        MIXED.replace(ARMS[0] + ARMS[1], ARMS[1] + ARMS[0]),
        MIXED.replace("reg [1:0] count", "(* keep *) reg [1:0] count"),
    ],
    ids=["comments", "renamed", "renamed again", "turned", "if", "case order", "attribute"],
)
def test_a_harmless_rewrite_gives_the_very_same_graph(copy):
    assert copy != MIXED
    assert recipe_of(copy).digest == recipe_of(MIXED).digest


def test_which_factor_is_recoded_does_not_depend_on_their_order():
    assert len({recipe_of(accumulator(text)).digest for text in ("y * a", "a * y")}) == 1


def test_a_real_change_gives_another_graph():
    assert recipe_of(MIXED.replace("a < b", "a <= b")).digest != recipe_of(MIXED).digest


def test_the_recipe_has_not_changed_under_its_name():
    """If this fails, every record is out of date: give `RECIPE` a new name, and rescore them."""
    result = built(MIXED)
    assert (RECIPE, result.area, result.period) == ("sky130-1", 2112.0, 1.8248)


def test_constant_and_duplicate_flip_flops_are_removed_and_no_others():
    verilog = """module top(input clk, en, a, output [6:0] y);
      reg [2:0] wide; reg one, twin, other, late, toggles;
      always @(posedge clk) if (en) begin
        wide <= {wide[1], 1'b0, a}; one <= !wide[2];
        twin <= twin ^ a; other <= other ^ a; late <= wide[0]; toggles <= !toggles;
      end
      assign y = {wide[2:1], one, twin, other, late, toggles};
    endmodule"""
    structure = Builder(logic_of(verilog)).fastest
    kept = {structure.names[node] for node in structure.next_state}
    assert kept == {"wide[0]", "other", "late", "toggles"}
    assert structure.outputs["y"][4:] == [1, 0, 0]


def test_every_stage_of_a_long_delay_line_is_kept():
    verilog = """module top(input clk, a, output y);
      reg [199:0] line; always @(posedge clk) line <= {line, a}; assign y = line[199];
    endmodule"""
    assert len(Builder(logic_of(verilog)).fastest.next_state) == 200


def test_the_period_of_a_bare_flip_flop_is_its_delay_and_the_port_s(one_attempt):
    result = built(
        "module top(input clk, a, output reg y); always @(posedge clk) y <= a; endmodule"
    )
    assert [cell.family for cell in result.netlist.types if cell.area] == [FLIP_FLOP]
    assert 0.2 + 0.3 < result.period < 0.2 + 0.4


def test_a_path_from_port_to_port_is_timed(one_attempt):
    through = "module top(input clk, input [15:0] a, b, output y); assign y = %s; endmodule"
    wire, compared = built(through % "a[0]"), built(through % "a < b")
    assert 0.5 < wire.period < 0.55
    assert compared.period > wire.period + 0.3


def test_an_output_that_is_tied_off_is_on_no_path(one_attempt):
    verilog = "module top(input a, b, output y, z); assign {y, z} = {a & b, 1'b0}; endmodule"
    paths = Breakdown(built(verilog), verilog, Linked(verilog)).worst_paths()
    assert [path.end for path in paths] == ["y"]


def test_fan_out_costs_time_and_buffers(one_attempt):
    verilog = """module top(input clk, s, input [%d:0] a, output reg [%d:0] y);
      reg held; always @(posedge clk) {held, y} <= {s, held ? a : y};
    endmodule"""
    narrow, wide = (built(verilog % (top, top)) for top in (0, 99))
    assert wide.period > narrow.period + 0.15
    pins = [net for nets in wide.netlist.nets for net in nets if net]
    assert max(map(pins.count, pins)) <= MAX_FANOUT


def test_an_adder_is_fast_only_where_that_matters():
    verilog = """module top(input [11:0] a, b, c, d, output [11:0] y, z);
      assign y = a[7:0] + b[7:0]; assign z = {c * d} * b;
    endmodule"""
    builder = Builder(logic_of(verilog))
    fast, fitted = builder.fastest, builder.within(1)
    assert max(map(fitted.aig.depth, fitted.ends)) <= max(map(fast.aig.depth, fast.ends))
    assert len(fitted.aig.cone(fitted.outputs["y"])) < len(fast.aig.cone(fast.outputs["y"]))


@pytest.mark.thorough
def test_plus_is_as_good_as_an_adder_written_out():
    sklansky = """reg [15:0] g, p;
      always @* begin
        g = y & a; p = y | a;
        for (int span = 1; span < 16; span *= 2)
          for (int i = 15; i > 0; i--)
            if (i & span) begin
              g[i] = g[i] | p[i] & g[(i & -span) - 1];
              p[i] = p[i] & p[(i & -span) - 1];
            end
      end"""
    plain = built(accumulator("y + a"))
    written = built(accumulator("y ^ a ^ g << 1", more=sklansky))
    assert product(plain) < 1.05 * product(written)
    assert written.period < 1.1 * plain.period, "a prefix adder must keep its structure"


@pytest.mark.thorough
def test_a_limit_on_one_measure_is_met_at_the_price_of_the_other():
    verilog = accumulator("y + a")
    small = built(verilog, cost=("area",), limits={"period": 10})
    quick = built(verilog, cost=("area",), limits={"period": 1.5})
    bounded = built(verilog, cost=("period",), limits={"area": 1.15 * small.area})
    assert small.area < quick.area and quick.period <= 1.5 < small.period
    assert bounded.area <= 1.15 * small.area and bounded.period < small.period
