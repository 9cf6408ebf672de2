// The shorter way round a ring of 24 positions. Half a turn goes clockwise.
module shortest_turn (
    input  wire [4:0] here,
    input  wire [4:0] target,
    output wire [3:0] steps,
    output wire       clockwise
);
  localparam [4:0] TURN = 5'd24, HALF_TURN = 5'd12;

  wire [4:0] ahead = target - here + (target < here ? TURN : 5'd0);  // clockwise steps, 0 to 23
  wire [4:0] shorter = ahead > HALF_TURN ? TURN - ahead : ahead;

  assign steps = shorter[3:0];
  assign clockwise = ahead != 5'd0 && ahead <= HALF_TURN;
endmodule
