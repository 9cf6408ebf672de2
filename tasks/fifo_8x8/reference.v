// First-word fall-through FIFO of eight bytes, with synchronous reset.
module fifo_8x8 (
    input  wire       clk,
    input  wire       rst,
    input  wire       wr_en,
    input  wire [7:0] wr_data,
    input  wire       rd_en,
    output wire [7:0] rd_data,
    output wire       full,
    output wire       empty,
    output reg  [3:0] count
);
  reg [7:0] words[0:7];
  reg [2:0] wr_ptr, rd_ptr;

  wire push = wr_en && !full;
  wire pop = rd_en && !empty;

  assign full = count == 4'd8;
  assign empty = count == 4'd0;
  assign rd_data = words[rd_ptr];

  always @(posedge clk) begin
    if (rst) begin
      wr_ptr <= 3'd0;
      rd_ptr <= 3'd0;
      count <= 4'd0;
    end else begin
      if (push) begin
        words[wr_ptr] <= wr_data;
        wr_ptr <= wr_ptr + 3'd1;
      end
      if (pop) rd_ptr <= rd_ptr + 3'd1;
      if (push && !pop) count <= count + 4'd1;
      else if (pop && !push) count <= count - 4'd1;
    end
  end
endmodule
