// FIFO of six words whose writer commits or rolls back each packet.
module packet_fifo (
    input  wire       clk,
    input  wire       rst,
    input  wire       wr_en,
    input  wire [7:0] wr_data,
    input  wire       commit,
    input  wire       rollback,
    input  wire       rd_en,
    output wire       rd_valid,
    output wire [7:0] rd_data,
    output wire       rd_last,
    output wire [2:0] free,
    output reg  [2:0] packets,
    output reg        dropped
);
  localparam [2:0] DEPTH = 3'd6;

  reg [7:0] words[0:DEPTH-1];
  reg [DEPTH-1:0] ends_packet;
  reg [2:0] rd_ptr;
  reg [2:0] committed, pending;  // words of whole packets, and of the open one
  reg spoiled;

  // The place that lies `offset` words after `start`, round the ring.
  function automatic [2:0] place(input [2:0] start, input [2:0] offset);
    place = offset >= DEPTH - start ? start + offset - DEPTH : start + offset;
  endfunction

  wire [2:0] held = committed + pending;
  assign free = DEPTH - held;
  assign rd_valid = committed != 3'd0;
  assign rd_data = words[rd_ptr];
  assign rd_last = ends_packet[rd_ptr];

  wire pop = rd_en && rd_valid;
  wire spoiled_now = spoiled || (wr_en && free == 3'd0);
  wire push = wr_en && !spoiled_now;
  wire [2:0] length = pending + push;
  wire publish = commit && !rollback && !spoiled_now && length != 3'd0;
  wire [2:0] newest = place(rd_ptr, push ? held : held - 3'd1);

  always @(posedge clk) begin
    if (push) words[newest] <= wr_data;
    if (push || publish) ends_packet[newest] <= publish;
  end

  always @(posedge clk) begin
    if (rst) begin
      rd_ptr <= 3'd0;
      committed <= 3'd0;
      pending <= 3'd0;
      packets <= 3'd0;
      spoiled <= 1'b0;
      dropped <= 1'b0;
    end else begin
      if (pop) rd_ptr <= place(rd_ptr, 3'd1);
      committed <= committed - pop + (publish ? length : 3'd0);
      pending <= commit || rollback ? 3'd0 : length;
      packets <= packets - (pop && rd_last) + publish;
      spoiled <= spoiled_now && !commit && !rollback;
      dropped <= spoiled_now && commit && !rollback;
    end
  end
endmodule
