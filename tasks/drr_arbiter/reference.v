// Deficit round-robin among three queues. A granted packet locks the link until its last beat.
module drr_arbiter (
    input  wire       clk,
    input  wire       rst,
    input  wire [2:0] req,
    input  wire [2:0] len0,
    input  wire [2:0] len1,
    input  wire [2:0] len2,
    input  wire       ready,
    output wire [2:0] grant,
    output wire       last
);
  localparam [8:0] QUANTA = {3'd2, 3'd5, 3'd3};

  reg [3:0] deficit[0:2];  // at most 7 when a turn ends, so at most 12
  reg [1:0] turn;
  reg       locked;
  reg [2:0] beats_after;  // those that follow the beat on the link

  assign grant = locked << turn;
  assign last = locked && beats_after == 3'd0;

  wire [8:0] lens = {len2, len1, len0};
  wire [1:0] next = turn == 2'd2 ? 2'd0 : turn + 2'd1;
  wire [1:0] after_next = turn == 2'd0 ? 2'd2 : turn - 2'd1;

  // A length is one less than the beats, so a packet fits if it is below the deficit.
  wire       keeps_turn = req[turn] && lens[3*turn+:3] < deficit[turn];
  wire [1:0] chosen = keeps_turn ? turn : req[next] ? next : req[after_next] ? after_next : turn;
  wire [2:0] len = lens[3*chosen+:3];
  wire [3:0] credit = keeps_turn ? deficit[chosen] : deficit[chosen] + QUANTA[3*chosen+:3];
  wire       fits = req[chosen] && len < credit;

  always @(posedge clk) begin
    if (rst) begin
      deficit[0] <= 4'd0;
      deficit[1] <= 4'd0;
      deficit[2] <= 4'd0;
      turn <= 2'd2;
      locked <= 1'b0;
    end else if (!locked || (last && ready)) begin
      deficit[chosen] <= fits ? credit - len - 4'd1 : credit;
      if (!req[0]) deficit[0] <= 4'd0;
      if (!req[1]) deficit[1] <= 4'd0;
      if (!req[2]) deficit[2] <= 4'd0;
      turn <= chosen;
      locked <= fits;
      beats_after <= len;
    end else if (ready) begin
      beats_after <= beats_after - 3'd1;
    end
  end
endmodule
