module stream_sqrt_checker (
    input  wire        clk,
    input  wire        rst,
    input  wire        free_in_valid,
    input  wire [22:0] free_in_radicand,
    output wire        in_valid,
    input  wire        in_ready,
    output wire [22:0] in_radicand,
    input  wire        out_valid,
    input  wire        out_ready,
    input  wire [11:0] out_root,
    input  wire        out_exact,
    output wire [ 8:0] bad,
    output wire        done
);
  // Keeps each bit of the root, from the highest, if its square still fits in what is left.
  function automatic [12:0] root_and_exact(input [22:0] radicand);
    reg [23:0] root, left, growth;
    integer i;
    begin
      root = 0;
      left = {1'b0, radicand};
      for (i = 11; i >= 0; i = i - 1) begin
        growth = root << i + 1 | 24'd1 << 2 * i;
        if (growth <= left) {root, left} = {root | 24'd1 << i, left - growth};
      end
      root_and_exact = {root[11:0], left == 0};
    end
  endfunction

  tecpatl_scoreboard #(
      .REQUEST_BITS(23), .REQUEST("in_radicand"),
      .RESULT_BITS(13), .RESULT("out_root out_exact"),
      .SILENCE(40), .CAPACITY(16), .SAME_CYCLE(0)
  ) board (
      .free_request(free_in_radicand),
      .request(in_radicand),
      .answer(root_and_exact(in_radicand)),
      .result({out_root, out_exact}),
      .*
  );
endmodule
