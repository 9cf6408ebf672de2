// Every bit of the word has a synchroniser too. The request has a longer one, so it comes last.
module word_crossing (
    input wire src_clk, src_rst, src_valid,
    input wire [15:0] src_data,
    output wire src_ready,
    input wire dst_clk, dst_rst, dst_ready,
    output reg dst_valid,
    output reg [15:0] dst_data
);
  reg [15:0] held, word_meta, word_seen;
  reg req, ack;
  reg [1:0] acks;
  reg [3:0] reqs;

  assign src_ready = req == acks[1];
  always @(posedge src_clk) begin
    acks <= {acks[0], ack};
    if (src_valid && src_ready) {held, req} <= {src_data, !req};
    if (src_rst) req <= 0;
  end

  always @(posedge dst_clk) begin
    {word_seen, word_meta} <= {word_meta, held};
    reqs <= {reqs[2:0], req};
    if (reqs[3] != reqs[2]) {dst_valid, dst_data} <= {1'b1, word_seen};
    else if (dst_valid && dst_ready) {dst_valid, ack} <= {1'b0, !ack};
    if (dst_rst) {dst_valid, ack, reqs} <= 0;
  end
endmodule
