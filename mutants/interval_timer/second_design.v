// Subtracts en from the count in five bits: the borrow is the expiry, which
// reloads the count and sets a set-dominant flag.
module interval_timer (
    input  wire       clk,
    input  wire       rst,
    input  wire       en,
    input  wire [3:0] reload,
    input  wire       ack,
    output reg  [3:0] count,
    output reg        irq
);
    wire       expires;
    wire [3:0] lowered;

    assign {expires, lowered} = {1'b0, count} - {4'd0, en};

    always @(posedge clk) begin
        if (rst) begin
            count <= 4'd0;
            irq   <= 1'b0;
        end else begin
            count <= expires ? reload : lowered;
            irq   <= expires | (irq & ~ack);
        end
    end
endmodule
