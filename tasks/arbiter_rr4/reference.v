// Round-robin arbiter for four requesters, with a registered grant and synchronous reset.
module arbiter_rr4 (
    input  wire       clk,
    input  wire       rst,
    input  wire [3:0] req,
    output reg  [3:0] grant
);
  reg [1:0] top;
  reg [1:0] winner;

  // The requesters in order of priority. The sums wrap from 3 to 0.
  wire [1:0] second = top + 2'd1;
  wire [1:0] third = top + 2'd2;
  wire [1:0] last = top + 2'd3;

  always @* begin
    if (req[top]) winner = top;
    else if (req[second]) winner = second;
    else if (req[third]) winner = third;
    else winner = last;
  end

  always @(posedge clk) begin
    if (rst) begin
      grant <= 4'b0000;
      top <= 2'd0;
    end else if (|req) begin
      grant <= 4'b0001 << winner;
      top <= winner + 2'd1;
    end else begin
      grant <= 4'b0000;
    end
  end
endmodule
