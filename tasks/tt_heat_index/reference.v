// Looks up the polynomial's coefficients by `damp`, and evaluates it in `heat` by Horner's rule.
module tt_um_heat_index (
    input  wire [7:0] ui_in,
    output wire [7:0] uo_out,
    input  wire [7:0] uio_in,
    output wire [7:0] uio_out,
    output wire [7:0] uio_oe,
    input  wire       ena,
    input  wire       clk,
    input  wire       rst_n
);
  wire in_valid = uio_in[0], out_ready = uio_in[1];
  wire [5:0] heat = ui_in[5:0], damp = {uio_in[7:4], ui_in[7:6]};

  // Everything is in eighths, and is rounded down.
  function automatic [10:0] quadratic(input integer a, b, c, at);
    quadratic = 11'(((a << 12) + (b << 6) * at + c * at * at) >> 9);
  endfunction

  reg [32:0] coefficients[0:63];
  for (genvar d = 0; d < 64; d++) begin : entry
    initial coefficients[d] =
        {quadratic(31, -58, 41, d), quadratic(22, 173, -119, d), quadratic(49, 86, 47, d)};
  end

  function automatic [10:0] times(input [10:0] value, input [5:0] fraction);
    times = 11'(17'(value) * 17'(fraction) >> 6);
  endfunction

  wire [10:0] c0, c1, c2;
  assign {c0, c1, c2} = coefficients[damp];
  wire [10:0] severe = c0 + times(c1 + times(c2 - times({8'd27, 3'd0}, heat), heat), heat);
  wire [10:0] mild = {8'd18, 3'd0} + times({8'd57, 3'd0}, heat) + times({8'd13, 3'd0}, damp);

  // Under five eighths were lost and under one was gained, so six more keep the index within 1.
  wire [10:0] index = (severe > mild ? severe : mild) + 11'd6;

  wire in_ready, out_valid;
  assign out_valid = in_valid;
  assign in_ready  = out_ready;

  assign uo_out  = index[10:3];
  assign uio_out = {4'd0, out_valid, in_ready, 2'd0};
  assign uio_oe  = 8'b0000_1100;
endmodule
