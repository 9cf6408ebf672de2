module tt_um_heat_index_checker (
    input  wire       clk,
    input  wire       rst_n,
    input  wire [7:0] free_ui_in,
    input  wire [7:0] free_uio_in,
    output wire [7:0] ui_in,
    output wire [7:0] uio_in,
    input  wire [7:0] uo_out,
    input  wire [7:0] uio_out,
    input  wire [7:0] uio_oe,
    output wire [9:0] bad,
    output wire       done
);
  wire rst = !rst_n, in_ready = uio_out[2], out_valid = uio_out[3], out_ready = free_uio_in[1];
  wire in_valid;
  wire [5:0] heat, damp;
  assign {uio_in, ui_in} = {damp[5:2], free_uio_in[3:1], in_valid, damp[1:0], heat};

  // `severe` is c0 + c1 x + c2 x^2 - 27 x^3. Nothing is rounded: these have 12 bits after the point.
  wire [11:0] square = damp * damp;
  wire [19:0] c0 = {8'd31, 12'd0} - {8'd58, 6'd0} * damp + 8'd41 * square;
  wire [19:0] c1 = {8'd22, 12'd0} + {8'd173, 6'd0} * damp - 8'd119 * square;
  wire [19:0] c2 = {8'd49, 12'd0} + {8'd86, 6'd0} * damp + 8'd47 * square;
  wire [19:0] inner = c2 - {8'd27, 6'd0} * heat;
  wire [25:0] outer = {c1, 6'd0} + inner * heat;

  // These have 24.
  wire [31:0] severe = {c0, 12'd0} + outer * heat;
  wire [31:0] mild = {{8'd18, 6'd0} + 14'd57 * heat + 14'd13 * damp, 18'd0};
  wire [31:0] index = severe > mild ? severe : mild;
  wire [7:0] floor = index[31:24], ceiling = floor + |index[23:0];

  tecpatl_scoreboard #(
      .REQUEST_BITS(12), .REQUEST("in_heat in_damp"),
      .RESULT_BITS(8), .RESULT("out_index"), .RANGES(1),
      .LATENCY(16), .WAIT(16), .CAPACITY(8)
  ) board (
      .free_in_valid(free_uio_in[0]),
      .free_request({free_ui_in[5:0], free_uio_in[7:4], free_ui_in[7:6]}),
      .request({heat, damp}),
      .answer({ceiling - 8'd1, floor + 8'd1}),
      .result(uo_out),
      .bad(bad[8:0]),
      .*
  );
  tecpatl_rule #("pins", "uio_oe must be 00001100, and the unused bits of uio_out must be 0") pins (
      .broken(uio_oe != 8'b0000_1100 || (uio_out & 8'b1111_0011) != 0), .bad(bad[9])
  );
endmodule
