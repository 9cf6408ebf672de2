// A neuron: a saturating sum of signed products, then a ReLU.
module neuron_relu (
    input  wire        clk,
    input  wire        rst,
    input  wire        clear,
    input  wire        en,
    input  wire [ 7:0] a,
    input  wire [ 7:0] b,
    output wire [23:0] activation
);
  wire [23:0] sum;

  mac_8bit mac (
      .clk  (clk),
      .rst  (rst),
      .clear(clear),
      .en   (en),
      .a    (a),
      .b    (b),
      .acc  (sum)
  );

  assign activation = sum[23] ? 24'd0 : sum;
endmodule
