// Four-bit down counter. Reset beats load, and load beats counting.
module down_counter (
    input  wire       clk,
    input  wire       rst,
    input  wire       en,
    input  wire       load,
    input  wire [3:0] value,
    output reg  [3:0] count
);
  always @(posedge clk) begin
    if (rst) count <= 4'd0;
    else if (load) count <= value;
    else if (en) count <= count - 4'd1;
  end
endmodule
