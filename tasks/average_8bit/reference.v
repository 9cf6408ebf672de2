// The average of two unsigned bytes, rounded down.
module average_8bit (
    input  wire [7:0] a,
    input  wire [7:0] b,
    output wire [7:0] average
);
  wire [8:0] sum = {1'b0, a} + {1'b0, b};

  assign average = sum[8:1];
endmodule
