// The accumulator's sign masks its other 23 bits; the top output bit is a constant 0.
module neuron_relu (
    input  wire        clk,
    input  wire        rst,
    input  wire        clear,
    input  wire        en,
    input  wire [ 7:0] a,
    input  wire [ 7:0] b,
    output wire [23:0] activation
);
  wire        negative;
  wire [22:0] low_bits;

  mac_8bit accumulator (
      .clk  (clk),
      .rst  (rst),
      .clear(clear),
      .en   (en),
      .a    (a),
      .b    (b),
      .acc  ({negative, low_bits})
  );

  assign activation = {1'b0, low_bits & {23{!negative}}};
endmodule
