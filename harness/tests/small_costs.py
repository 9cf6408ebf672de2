"""The recipe on a module `top`, with no task around it."""

from tecpatl.gates.cost.reading import read_design
from tecpatl.gates.cost.recipe import Recipe
from tecpatl.gates.yosys import Refusal, elaborate
from tecpatl.tasks.challenge import Challenge
from tecpatl.tools.limits import Limits


def logic_of(verilog):
    design = elaborate(verilog, "top", Limits())
    assert not isinstance(design, Refusal), design
    return read_design(design, "top", "clk" if "clk" in verilog else None, Limits())


def recipe_of(verilog, **goal):
    return Recipe(logic_of(verilog), Challenge(workload="", **goal))


def built(verilog, **goal):
    return recipe_of(verilog, **goal).build(Limits())


def sums_with(declarations="", total="in_a + in_b", ready="!out_valid || out_ready"):
    """A right design for the challenge of `tecpatl new sums --challenge`, to be varied."""
    return f"""\
module sums (input clk, rst, in_valid, output in_ready, input [3:0] in_a, in_b,
             output reg out_valid, input out_ready, output reg [4:0] out_sum);
  {declarations}
  assign in_ready = {ready};
  always @(posedge clk) begin
    if (in_ready) out_sum <= {total};
    out_valid <= !rst && (in_ready && in_valid || out_valid && !out_ready);
  end
endmodule
"""
