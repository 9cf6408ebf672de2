module stream_isqrt_checker (
    input  wire        clk,
    input  wire        rst,
    input  wire        free_in_valid,
    input  wire [11:0] free_in_value,
    output wire        in_valid,
    input  wire        in_ready,
    output wire [11:0] in_value,
    input  wire        out_valid,
    input  wire        out_ready,
    input  wire [ 5:0] out_root,
    input  wire [ 6:0] out_rest,
    output wire [ 8:0] bad,
    output wire        done
);
  // Keeps each bit of the root, from the highest, if the square still fits.
  function automatic [12:0] root_and_rest(input [11:0] value);
    reg [11:0] root, square, larger;
    integer i;
    begin
      {root, square} = 0;
      for (i = 5; i >= 0; i = i - 1) begin
        larger = square + (root << i + 1) + (12'd1 << 2 * i);
        if (larger <= value) {root, square} = {root | 12'd1 << i, larger};
      end
      root_and_rest = {root[5:0], 7'(value - square)};
    end
  endfunction

  tecpatl_scoreboard #(
      .REQUEST_BITS(12), .REQUEST("in_value"),
      .RESULT_BITS(13), .RESULT("out_root out_rest"),
      .LATENCY(10), .WAIT(10), .CAPACITY(4)
  ) board (
      .free_request(free_in_value),
      .request(in_value),
      .answer(root_and_rest(in_value)),
      .result({out_root, out_rest}),
      .*
  );
endmodule
