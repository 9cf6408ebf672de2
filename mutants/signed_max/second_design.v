// Subtracts the sign-extended inputs in nine bits; the sign of the difference
// picks the result.
module signed_max (
    input  wire [7:0] a,
    input  wire [7:0] b,
    output wire [7:0] larger
);
    wire [8:0] difference = {a[7], a} - {b[7], b};

    assign larger = difference[8] ? b : a;
endmodule
