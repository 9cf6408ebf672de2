// 8-bit shift register, serial in and parallel out, with enable and synchronous reset.
module shift_reg_8bit (
    input  wire       clk,
    input  wire       rst,
    input  wire       en,
    input  wire       serial_in,
    output reg  [7:0] q,
    output wire       serial_out
);
  assign serial_out = q[7];

  always @(posedge clk) begin
    if (rst) q <= 8'd0;
    else if (en) q <= {q[6:0], serial_in};
  end
endmodule
