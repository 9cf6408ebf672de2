// A FIFO between two clocks. Each side counts its words, and shows the other the count in Gray code.
module async_fifo #(
    parameter WIDTH = 8,
    parameter DEPTH = 4
) (
    input  wire             wr_clk,
    input  wire             wr_rst,
    input  wire             wr_valid,
    input  wire [WIDTH-1:0] wr_data,
    output wire             wr_ready,
    input  wire             rd_clk,
    input  wire             rd_rst,
    output wire             rd_valid,
    output wire [WIDTH-1:0] rd_data,
    input  wire             rd_ready
);
  localparam BITS = $clog2(DEPTH);
  // Gray counts that are DEPTH apart differ in their top two bits, and in no other.
  localparam [BITS:0] FULL = DEPTH + DEPTH / 2;

  reg [WIDTH-1:0] words[0:DEPTH-1];
  wire [BITS-1:0] wr_address, rd_address;
  wire [BITS:0] wr_gray, rd_gray, wr_gray_seen, rd_gray_seen;
  wire write = wr_valid && wr_ready;
  wire read = rd_valid && rd_ready;

  fifo_side #(BITS) writer (wr_clk, wr_rst, write, wr_address, wr_gray, rd_gray, rd_gray_seen);
  fifo_side #(BITS) reader (rd_clk, rd_rst, read, rd_address, rd_gray, wr_gray, wr_gray_seen);

  always @(posedge wr_clk) if (write) words[wr_address] <= wr_data;

  assign wr_ready = (wr_gray ^ rd_gray_seen) != FULL;
  assign rd_valid = rd_gray != wr_gray_seen;
  assign rd_data  = words[rd_address];
endmodule

// One side's count, and its synchroniser for the other side's.
module fifo_side #(
    parameter BITS = 2
) (
    input  wire            clk,
    input  wire            rst,
    input  wire            advance,
    output wire [BITS-1:0] address,
    output reg  [  BITS:0] gray,
    input  wire [  BITS:0] far_gray,
    output reg  [  BITS:0] far_seen
);
  reg [BITS:0] count, far_meta;
  wire [BITS:0] next = count + advance;

  assign address = count[BITS-1:0];

  always @(posedge clk) begin
    if (rst) begin
      count <= '0;
      gray  <= '0;
    end else begin
      count <= next;
      gray  <= next ^ (next >> 1);
    end
  end

  // Reset lasts long enough to flush the synchroniser.
  always @(posedge clk) begin
    far_meta <= far_gray;
    far_seen <= far_meta;
  end
endmodule
