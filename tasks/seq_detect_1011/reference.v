// Finds 1011 in a stream of bits, overlaps included, with a registered output.
module seq_detect_1011 (
    input  wire clk,
    input  wire rst,
    input  wire din,
    output reg  detected
);
  // A state is named for the longest start of the pattern that the stream ends in.
  localparam [1:0] IDLE = 2'd0, GOT_1 = 2'd1, GOT_10 = 2'd2, GOT_101 = 2'd3;

  reg [1:0] state, next_state;

  always @* begin
    case (state)
      IDLE:    next_state = din ? GOT_1 : IDLE;
      GOT_1:   next_state = din ? GOT_1 : GOT_10;
      GOT_10:  next_state = din ? GOT_101 : IDLE;
      GOT_101: next_state = din ? GOT_1 : GOT_10;
    endcase
  end

  always @(posedge clk) begin
    if (rst) begin
      state <= IDLE;
      detected <= 1'b0;
    end else begin
      state <= next_state;
      detected <= state == GOT_101 && din;
    end
  end
endmodule
