// Both outputs are decoded from registers: an adder tree counts the window, and
// a copy of the last cycle's level breaks a tie.
module majority_filter (
    input  wire       clk,
    input  wire       rst,
    input  wire       en,
    input  wire       din,
    output wire [2:0] ones,
    output wire       level
);
    reg [5:0] window;
    reg       last_level;

    // A full adder: how many of three bits are 1.
    function [2:0] count3(input [2:0] x);
        count3 = {1'b0, (x[0] & x[1]) | (x[0] & x[2]) | (x[1] & x[2]), ^x};
    endfunction

    always @(posedge clk) begin
        if (rst) begin
            window     <= 6'd0;
            last_level <= 1'b0;
        end else begin
            if (en) window <= {window[4:0], din};
            last_level <= level;
        end
    end

    assign ones  = count3(window[5:3]) + count3(window[2:0]);
    assign level = (ones == 3'd3) ? last_level : ones[2];
endmodule
