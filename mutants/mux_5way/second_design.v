// AND-OR multiplexer: sel is decoded to one-hot, and each bit masks one input.
module mux_5way (
    input  wire [2:0] sel,
    input  wire [3:0] a,
    input  wire [3:0] b,
    input  wire [3:0] c,
    input  wire [3:0] d,
    input  wire [3:0] e,
    output wire [3:0] y
);
    wire [7:0] chosen = 8'd1 << sel;

    assign y = (a & {4{chosen[1]}})
             | (b & {4{chosen[2]}})
             | (c & {4{chosen[3]}})
             | (d & {4{chosen[4]}})
             | (e & {4{chosen[5]}});
endmodule
