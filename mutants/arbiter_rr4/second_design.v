// Mask-based arbiter with no pointer: the lowest request above the last winner wins, or else the lowest of all.
module arbiter_rr4 (clk, rst, req, grant);
  input            clk;
  input            rst;
  input      [3:0] req;
  output reg [3:0] grant;

  // The requesters above the last winner. An empty mask puts requester 0 at the top.
  reg [3:0] mask;

  wire [3:0] masked = req & mask;
  wire [3:0] pool   = (|masked) ? masked : req;

  // The positions above the lowest request in the pool.
  wire [3:0] above = {|pool[2:0], |pool[1:0], pool[0], 1'b0};

  always @(posedge clk) begin
    if (rst) begin
      grant <= 4'b0000;
      mask  <= 4'b0000;
    end else begin
      grant <= pool & ~above;
      if (|req) mask <= above;
    end
  end
endmodule
