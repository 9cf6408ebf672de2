// Single-port RAM with addresses 0 to 5. A read takes one edge, and gives the word from before it.
// At an edge, clear sets every word, and rdata, to 0, whatever the other inputs are.
module cache_ram (
    input  wire       clk,
    input  wire       clear,
    input  wire       write,
    input  wire [2:0] addr,
    input  wire [7:0] wdata,
    output reg  [7:0] rdata
);
  reg [7:0] words[0:5];

  always @(posedge clk) begin
    if (write) words[addr] <= wdata;
    rdata <= words[addr];
    if (clear) begin
      for (int i = 0; i < 6; i++) words[i] <= 8'd0;
      rdata <= 8'd0;
    end
  end
endmodule
