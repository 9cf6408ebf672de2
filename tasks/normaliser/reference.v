// Counts the leading zeros or redundant sign bits, and shifts them out, up to a limit.
module normaliser #(
    parameter  WIDTH = 16,
    localparam COUNT_BITS = $clog2(WIDTH + 1)
) (
    input  wire [WIDTH-1:0]      value,
    input  wire                  is_signed,
    input  wire [COUNT_BITS-1:0] limit,
    output wire [WIDTH-1:0]      result,
    output wire [COUNT_BITS-1:0] shift,
    output wire                  limited
);
  // The bits that cannot be shifted out: a one, or if signed, one that differs from the next.
  wire [WIDTH-1:0] needed = is_signed ? value ^ (value << 1) : value;
  reg [COUNT_BITS-1:0] headroom;

  always @* begin
    headroom = WIDTH;
    for (int i = 0; i < WIDTH; i++) begin
      if (needed[i]) headroom = WIDTH - 1 - i;
    end
  end

  assign limited = headroom > limit;
  assign shift   = limited ? limit : headroom;
  assign result  = value << shift;
endmodule
