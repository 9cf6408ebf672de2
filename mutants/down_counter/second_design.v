// Toggle flip-flops with no subtractor: a bit flips when all below it are 0.
module down_counter (
    input  wire       clk,
    input  wire       rst,
    input  wire       en,
    input  wire       load,
    input  wire [3:0] value,
    output reg  [3:0] count
);
    wire [3:0] toggle = {4{en}} & {~|count[2:0], ~|count[1:0], ~count[0], 1'b1};

    always @(posedge clk) begin
        if (rst)       count <= 4'd0;
        else if (load) count <= value;
        else           count <= count ^ toggle;
    end
endmodule
