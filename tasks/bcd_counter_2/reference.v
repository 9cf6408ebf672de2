// Two-digit BCD counter with enable, synchronous reset and a combinational carry out.
module bcd_counter_2 (
    input  wire       clk,
    input  wire       rst,
    input  wire       en,
    output reg  [3:0] ones,
    output reg  [3:0] tens,
    output wire       carry_out
);
  wire ones_carry = en && ones == 4'd9;
  assign carry_out = ones_carry && tens == 4'd9;

  always @(posedge clk) begin
    if (rst) begin
      ones <= 4'd0;
      tens <= 4'd0;
    end else begin
      if (en) ones <= ones_carry ? 4'd0 : ones + 4'd1;
      if (ones_carry) tens <= carry_out ? 4'd0 : tens + 4'd1;
    end
  end
endmodule
