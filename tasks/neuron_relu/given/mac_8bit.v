// Signed 8 x 8 multiply-accumulate into 24 bits, saturating at both limits.
module mac_8bit (
    input  wire               clk,
    input  wire               rst,
    input  wire               clear,
    input  wire               en,
    input  wire signed [ 7:0] a,
    input  wire signed [ 7:0] b,
    output reg signed  [23:0] acc
);
  localparam [23:0] MAX = 24'h7FFFFF, MIN = 24'h800000;

  wire signed [15:0] product = a * b;
  wire signed [24:0] sum = {acc[23], acc} + {{9{product[15]}}, product};
  wire overflow = sum[24] != sum[23];

  always @(posedge clk) begin
    if (rst || clear) acc <= 24'd0;
    else if (en) acc <= !overflow ? sum[23:0] : sum[24] ? MIN : MAX;
  end
endmodule
