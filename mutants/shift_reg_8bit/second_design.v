// Generated chain of eight one-bit stage submodules, each a hold mux and a flip-flop.
module shift_reg_8bit (
  input  wire       clk,
  input  wire       rst,
  input  wire       en,
  input  wire       serial_in,
  output wire [7:0] q,
  output wire       serial_out
);
  wire [8:0] chain;

  assign chain[0] = serial_in;

  genvar i;
  generate
    for (i = 0; i < 8; i = i + 1) begin : g_stage
      shift_stage u_stage (.clk(clk), .rst(rst), .en(en), .d(chain[i]), .q(chain[i+1]));
    end
  endgenerate

  assign q          = chain[8:1];
  assign serial_out = chain[8];
endmodule

module shift_stage (
  input  wire clk,
  input  wire rst,
  input  wire en,
  input  wire d,
  output reg  q
);
  wire q_next = en ? d : q;

  always @(posedge clk) begin
    if (rst) q <= 1'b0;
    else     q <= q_next;
  end
endmodule
