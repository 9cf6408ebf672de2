// The larger of two bytes in two's complement.
module signed_max (
    input  wire [7:0] a,
    input  wire [7:0] b,
    output wire [7:0] larger
);
  assign larger = $signed(a) > $signed(b) ? a : b;
endmodule
