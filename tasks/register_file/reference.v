// Four bytes with a registered read port, which sees a write at the same edge.
module register_file (
    input  wire       clk,
    input  wire       rst,
    input  wire       wr_en,
    input  wire [1:0] wr_addr,
    input  wire [7:0] wr_data,
    input  wire       rd_en,
    input  wire [1:0] rd_addr,
    output reg  [7:0] rd_data
);
  reg [3:0][7:0] words;

  wire bypass = wr_en && wr_addr == rd_addr;

  always @(posedge clk) begin
    if (rst) begin
      words <= 32'd0;
      rd_data <= 8'd0;
    end else begin
      if (wr_en) words[wr_addr] <= wr_data;
      if (rd_en) rd_data <= bypass ? wr_data : words[rd_addr];
    end
  end
endmodule
