// Floor divider: six steps of long division on the magnitudes, then one to set the signs.
module floor_divider (
    input  wire       clk,
    input  wire       rst,
    input  wire       start,
    input  wire [5:0] dividend,
    input  wire [3:0] divisor,
    input  wire       cancel,
    output wire       ready,
    output reg        done,
    output reg  [5:0] quotient,
    output reg  [3:0] remainder,
    output reg        error
);
  reg [2:0] steps_left;
  reg [5:0] bits;  // the dividend leaves at the top as the quotient enters at the bottom
  reg [2:0] partial;
  reg [3:0] size;  // of the divisor
  reg dividend_negative, divisor_negative, dividend_zero;

  wire [3:0] trial = {partial, bits[5]};
  wire fits = trial >= size;

  assign ready = steps_left <= 3'd1;

  always @(posedge clk) begin
    if (rst) begin
      {bits, partial, size, dividend_negative, divisor_negative, dividend_zero, steps_left} <= 0;
    end else if (start && ready) begin
      steps_left <= 3'd7;
      bits <= dividend[5] ? -dividend : dividend;
      partial <= 3'd0;
      size <= divisor[3] ? -divisor : divisor;
      dividend_negative <= dividend[5];
      divisor_negative <= divisor[3];
      dividend_zero <= dividend == 6'd0;
    end else begin
      steps_left <= cancel || ready ? 3'd0 : steps_left - 3'd1;
      bits <= {bits[4:0], fits};
      partial <= fits ? trial - size : trial;
    end
  end

  // A negative quotient that is not exact goes one further from zero.
  wire negative = dividend_negative != divisor_negative;
  wire adjusts = negative && partial != 3'd0;
  wire [3:0] rest = adjusts ? size - partial : partial;

  always @(posedge clk) begin
    if (rst) begin
      {quotient, remainder, error, done} <= 0;
    end else begin
      done <= steps_left == 3'd1 && !cancel;
      if (size == 4'd0) begin
        quotient <= dividend_zero ? 6'h00 : dividend_negative ? 6'h20 : 6'h1F;
        remainder <= 4'd0;
        error <= 1'b1;
      end else if (bits[5] && !negative) begin
        quotient <= 6'h1F;
        remainder <= 4'd0;
        error <= 1'b1;
      end else begin
        quotient <= negative ? -(bits + adjusts) : bits;
        remainder <= divisor_negative ? -rest : rest;
        error <= 1'b0;
      end
    end
  end
endmodule
