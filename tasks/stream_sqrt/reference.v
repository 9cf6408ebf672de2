// Restoring square root: one bit of the root in each cycle, and one radicand at a time.
module stream_sqrt (
    input  wire        clk,
    input  wire        rst,
    input  wire        in_valid,
    output wire        in_ready,
    input  wire [22:0] in_radicand,
    output reg         out_valid,
    input  wire        out_ready,
    output reg  [11:0] out_root,
    output wire        out_exact
);
  reg  [23:0] unread;
  reg  [12:0] remainder;
  reg  [ 3:0] steps_left;

  wire        busy = steps_left != 4'd0;
  wire [14:0] dividend = {remainder, unread[23:22]};
  wire [14:0] trial = {1'b0, out_root, 2'b01};
  wire        fits = dividend >= trial;

  assign in_ready  = !busy && !out_valid;
  assign out_exact = remainder == 13'd0;

  always @(posedge clk) begin
    if (in_ready) begin
      unread    <= {1'b0, in_radicand};
      remainder <= 13'd0;
      out_root  <= 12'd0;
    end else if (busy) begin
      unread    <= unread << 2;
      remainder <= 13'(fits ? dividend - trial : dividend);
      out_root  <= {out_root[10:0], fits};
    end
  end

  always @(posedge clk) begin
    if (rst) begin
      steps_left <= 4'd0;
      out_valid  <= 1'b0;
    end else begin
      if (in_valid && in_ready) steps_left <= 4'd12;
      else if (busy) steps_left <= steps_left - 4'd1;
      out_valid <= steps_left == 4'd1 || (out_valid && !out_ready);
    end
  end
endmodule
