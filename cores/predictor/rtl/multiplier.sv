// MUL, MULH, MULHSU and MULHU, in one cycle on the DSP blocks.
module multiplier
  import core_pkg::*;
(
    input  logic [1:0] op,  // funct3[1:0]
    input  word_t      a,
    input  word_t      b,
    output word_t      result
);
  localparam logic [1:0] MUL = 2'd0, MULH = 2'd1, MULHU = 2'd3;

  wire signed [32:0] wide_a = {op != MULHU && a[31], a};
  wire signed [32:0] wide_b = {op == MULH && b[31], b};
  wire signed [63:0] product = wide_a * wide_b;

  assign result = op == MUL ? product[31:0] : product[63:32];
endmodule
