// Adds exactly in fixed point, then finds the code just below the sum by binary
// search and picks the nearer of it and the next code. There is no normaliser.
module fp8_adder (
    input  wire [7:0] a,
    input  wire [7:0] b,
    input  wire       subtract,
    input  wire       saturate,
    output reg  [7:0] result,
    output wire       overflow,
    output wire       inexact
);
    localparam [6:0]  NAN     = 7'h7F;
    localparam [6:0]  LARGEST = 7'h7E;
    localparam [19:0] LIMIT   = 20'd237568;  // 464, the last sum that rounds to 448

    // The magnitude of a code in units of 1/512. It rises with the code.
    function [19:0] value(input [6:0] code);
        if (code[6:3] == 4'd0) value = {17'd0, code[2:0]};
        else                   value = {17'd1, code[2:0]} << (code[6:3] - 4'd1);
    endfunction

    // The largest code whose magnitude is not above the target.
    function [6:0] code_below(input [19:0] target);
        integer i;
        reg [6:0] trial;
        begin
            code_below = 7'd0;
            for (i = 6; i >= 0; i = i - 1) begin
                trial = code_below | (7'd1 << i);
                if (value(trial) <= target) code_below = trial;
            end
        end
    endfunction

    wire sign_a  = a[7];
    wire sign_b  = b[7] ^ subtract;
    wire any_nan = a[6:0] == NAN || b[6:0] == NAN;

    wire [19:0] term_a    = sign_a ? -value(a[6:0]) : value(a[6:0]);
    wire [19:0] term_b    = sign_b ? -value(b[6:0]) : value(b[6:0]);
    wire [19:0] sum       = term_a + term_b;
    wire [19:0] magnitude = sum[19] ? -sum : sum;
    wire        sign      = sum[19] || (sign_a && sign_b);  // -0 + -0 is -0

    wire [6:0]  lower    = code_below(magnitude);
    wire [6:0]  upper    = lower + 7'd1;
    wire [19:0] to_lower = magnitude - value(lower);
    wire [19:0] to_upper = value(upper) - magnitude;
    wire        round_up = to_upper < to_lower || (to_upper == to_lower && lower[0]);

    assign overflow = !any_nan && magnitude > LIMIT;
    assign inexact  = overflow || (!any_nan && to_lower != 20'd0);

    always @* begin
        if (any_nan || (overflow && !saturate)) result = {1'b0, NAN};
        else if (overflow)                      result = {sign, LARGEST};
        else                                    result = {sign, round_up ? upper : lower};
    end
endmodule
