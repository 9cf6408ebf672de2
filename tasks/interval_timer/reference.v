// A periodic timer with a sticky flag. An expiry beats an acknowledgement, so that none is lost.
module interval_timer (
    input  wire       clk,
    input  wire       rst,
    input  wire       en,
    input  wire [3:0] reload,
    input  wire       ack,
    output reg  [3:0] count,
    output reg        irq
);
  wire expires = en && count == 4'd0;

  always @(posedge clk) begin
    if (rst) count <= 4'd0;
    else if (expires) count <= reload;
    else if (en) count <= count - 4'd1;

    if (rst) irq <= 1'b0;
    else if (expires) irq <= 1'b1;
    else if (ack) irq <= 1'b0;
  end
endmodule
