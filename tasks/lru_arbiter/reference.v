// A matrix arbiter: each requester keeps the set of those who come before it.
module lru_arbiter #(
    parameter N = 4
) (
    input  wire                               clk,
    input  wire                               rst,
    input  wire [N-1:0]                       req,
    input  wire                               accept,
    output wire [N-1:0]                       grant,
    output reg  [(N > 1 ? $clog2(N) : 1)-1:0] index
);
  for (genvar i = 0; i < N; i++) begin : requester
    reg [N-1:0] ahead;

    assign grant[i] = req[i] && (req & ahead) == '0;

    always @(posedge clk) begin
      if (rst) ahead <= ~({N{1'b1}} << i);
      else if (accept) ahead <= grant[i] ? ~grant : ahead & ~grant;
    end
  end

  always @* begin
    index = '0;
    for (int i = 0; i < N; i++) begin
      if (grant[i]) index = i;
    end
  end
endmodule
