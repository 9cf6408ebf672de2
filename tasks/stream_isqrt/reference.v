// Digit-by-digit square root: one request at a time, and one bit of the root in each cycle.
module stream_isqrt (
    input  wire        clk,
    input  wire        rst,
    input  wire        in_valid,
    output wire        in_ready,
    input  wire [11:0] in_value,
    output reg         out_valid,
    input  wire        out_ready,
    output reg  [ 5:0] out_root,
    output reg  [ 6:0] out_rest
);
  reg  [11:0] digits;
  reg  [ 5:0] step;  // one-hot while busy

  wire        busy = |step;
  wire [ 7:0] dividend = {out_rest[5:0], digits[11:10]};
  wire [ 7:0] trial = {out_root, 2'b01};
  wire        fits = dividend >= trial;

  assign in_ready = !busy && !out_valid;

  always @(posedge clk) begin
    if (rst) begin
      step <= 6'd0;
      out_valid <= 1'b0;
    end else begin
      step <= {step[4:0], in_valid && in_ready};
      out_valid <= step[5] || (out_valid && !out_ready);
    end

    if (in_ready) begin
      digits   <= in_value;
      out_root <= 6'd0;
      out_rest <= 7'd0;
    end else if (busy) begin
      digits   <= digits << 2;
      out_root <= {out_root[4:0], fits};
      out_rest <= fits ? dividend[6:0] - trial[6:0] : dividend[6:0];
    end
  end
endmodule
