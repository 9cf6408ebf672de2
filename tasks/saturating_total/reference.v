// A running total that stops at 15.
module saturating_total (
    input  wire       clk,
    input  wire       rst,
    input  wire       en,
    input  wire [2:0] amount,
    output reg  [3:0] total
);
  wire [4:0] sum = {1'b0, total} + {2'b0, amount};

  always @(posedge clk) begin
    if (rst) total <= 4'd0;
    else if (en) total <= sum[4] ? 4'd15 : sum[3:0];
  end
endmodule
