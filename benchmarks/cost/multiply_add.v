// A signed multiply-accumulate, in one cycle.
module multiply_add #(parameter BITS = 16) (
    input  wire                     clk,
    input  wire                     clear,
    input  wire signed [BITS-1:0]   a,
    input  wire signed [BITS-1:0]   b,
    output reg  signed [2*BITS+3:0] total
);
  always @(posedge clk) total <= clear ? 0 : total + a * b;
endmodule
