// Stores the room left below 15, which shrinks to 0; the total is its complement.
module saturating_total (
    input  wire       clk,
    input  wire       rst,
    input  wire       en,
    input  wire [2:0] amount,
    output wire [3:0] total
);
    reg  [3:0] room;
    wire [3:0] wanted = {1'b0, amount};

    always @(posedge clk) begin
        if (rst)     room <= 4'd15;
        else if (en) room <= (wanted > room) ? 4'd0 : room - wanted;
    end

    assign total = ~room;
endmodule
