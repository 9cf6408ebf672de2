// No ninth bit: the bits that the inputs share count in full, and the bits in
// which they differ count by half.
module average_8bit (
    input  wire [7:0] a,
    input  wire [7:0] b,
    output wire [7:0] average
);
    wire [7:0] common    = a & b;
    wire [7:0] differing = a ^ b;

    assign average = common + (differing >> 1);
endmodule
