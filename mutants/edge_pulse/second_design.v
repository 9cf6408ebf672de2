// Keeps the last two samples of din in a shift register and decodes 0-then-1.
module edge_pulse (
    input  wire clk,
    input  wire rst,
    input  wire din,
    output wire pulse
);
    reg [1:0] samples;  // bit 0 is the newer one

    always @(posedge clk) begin
        if (rst) samples <= 2'b00;
        else     samples <= {samples[0], din};
    end

    assign pulse = (samples == 2'b01);
endmodule
