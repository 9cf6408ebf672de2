// Long division straight on the two's-complement bits, by a divisor made positive. A negative
// numerator starts from remainder divisor - 1, so the quotient needs no correction.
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
    reg [7:1] age;       // bit i: a division was accepted i cycles ago
    reg [5:0] bits;      // numerator bits leave at the top, quotient bits enter below
    reg [2:0] partial;   // the remainder so far, below modulus
    reg [3:0] modulus;   // the divisor's magnitude
    reg       flipped;   // both operands were negated
    reg       failed;
    reg       was_negative, was_positive;  // the dividend's sign

    assign ready = age[6:1] == 6'd0;
    wire accept = start && ready;

    wire [6:0] extended  = {dividend[5], dividend};
    wire [6:0] numerator = divisor[3] ? -extended : extended;
    wire [3:0] magnitude = divisor[3] ? -divisor : divisor;

    wire [3:0] shifted = {partial, bits[5]};
    wire       fits    = shifted >= modulus;

    always @(posedge clk) begin
        if (rst) begin
            age  <= 7'd0;
            done <= 1'b0;
        end else begin
            age  <= {cancel ? 6'd0 : age[6:1], accept};
            done <= age[7] && !cancel;
        end

        if (accept) begin
            bits         <= numerator[5:0];
            partial      <= numerator[6] ? magnitude[2:0] - 3'd1 : 3'd0;
            modulus      <= magnitude;
            flipped      <= divisor[3];
            failed       <= divisor == 4'd0 || (dividend == 6'h20 && divisor == 4'hF);
            was_negative <= dividend[5];
            was_positive <= !dividend[5] && dividend != 6'd0;
        end else if (!ready) begin
            bits    <= {bits[4:0], fits};
            partial <= fits ? shifted[2:0] - modulus[2:0] : shifted[2:0];
        end

        if (age[7]) begin
            error <= failed;
            if (failed) begin
                quotient  <= flipped || was_positive ? 6'h1F : {was_negative, 5'd0};
                remainder <= 4'd0;
            end else begin
                quotient  <= bits;
                remainder <= flipped ? -{1'b0, partial} : {1'b0, partial};
            end
        end
    end
endmodule
