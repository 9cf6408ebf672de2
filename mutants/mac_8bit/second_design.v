// Four radix-4 Booth rows form the product; the signs of the addends detect overflow.
module mac_8bit (
    input  wire        clk,
    input  wire        rst,
    input  wire        clear,
    input  wire        en,
    input  wire [ 7:0] a,
    input  wire [ 7:0] b,
    output reg  [23:0] acc
);
  // The factor times the Booth digit (-2 to 2) that three neighbouring bits encode.
  function [9:0] booth_row(input [7:0] factor, input [2:0] bits);
    case (bits)
      3'b001, 3'b010: booth_row = {{2{factor[7]}}, factor};
      3'b011:         booth_row = {factor[7], factor, 1'b0};
      3'b100:         booth_row = -{factor[7], factor, 1'b0};
      3'b101, 3'b110: booth_row = -{{2{factor[7]}}, factor};
      default:        booth_row = 10'd0;
    endcase
  endfunction

  wire [9:0] row0 = booth_row(a, {b[1:0], 1'b0});
  wire [9:0] row1 = booth_row(a, b[3:1]);
  wire [9:0] row2 = booth_row(a, b[5:3]);
  wire [9:0] row3 = booth_row(a, b[7:5]);

  wire [15:0] product = {{6{row0[9]}}, row0} + {{4{row1[9]}}, row1, 2'd0}
                      + {{2{row2[9]}}, row2, 4'd0} + {row3, 6'd0};

  wire [23:0] sum = acc + {{8{product[15]}}, product};
  wire overflow = acc[23] == product[15] && sum[23] != acc[23];
  wire [23:0] limit = {acc[23], {23{!acc[23]}}};

  always @(posedge clk) begin
    if (rst || clear) acc <= 24'd0;
    else if (en) acc <= overflow ? limit : sum;
  end
endmodule
