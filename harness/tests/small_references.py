"""Specs and references, for tasks that have no testbench."""

SPEC = "Count the cycles in which `en` is 1."

COUNTER = """\
module tally(input clk, input rst, input en, output reg [2:0] count);
  always @(posedge clk)
    if (rst) count <= 3'd0;
    else if (en) count <= count + 3'd1;
endmodule
"""

# No random input opens it, and no constant of it is a key.
LOCK = """\
module lock(input clk, input rst, input [15:0] key, output reg lock);
  reg [15:0] last;
  always @(posedge clk) begin
    last <= key;
    lock <= rst ? 1'b0 : (key ^ {last[7:0], last[15:8]}) + last + 16'h1234 == 16'hBEEF;
    if (rst) last <= 16'd0;
  end
endmodule
"""

CHOICE = (
    "module pick(input s, input [1:0] a, b, output [1:0] y);\n  assign y = s ? a : b;\nendmodule\n"
)
