// A registered pulse of one cycle for each rise of din.
module edge_pulse (
    input  wire clk,
    input  wire rst,
    input  wire din,
    output reg  pulse
);
  reg previous;

  always @(posedge clk) begin
    if (rst) begin
      previous <= 1'b0;
      pulse <= 1'b0;
    end else begin
      previous <= din;
      pulse <= din && !previous;
    end
  end
endmodule
