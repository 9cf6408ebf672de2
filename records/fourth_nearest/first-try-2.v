// Combinational look-up over 4x4 cells. A cell in which no single value is
// within 2 of every point is halved, along x or along y.
module fourth_nearest (
    input  wire       clk,
    input  wire       rst,
    input  wire       in_valid,
    output wire       in_ready,
    input  wire [5:0] in_x,
    input  wire [5:0] in_y,
    output wire       out_valid,
    input  wire       out_ready,
    output wire [5:0] out_distance
);
  assign in_ready  = out_ready;
  assign out_valid = in_valid;

  function automatic [5:0] pick4(input [1:0] s, input [5:0] a, input [5:0] b,
                                 input [5:0] c, input [5:0] d);
    pick4 = s[1] ? (s[0] ? d : c) : (s[0] ? b : a);
  endfunction

  wire       h  = in_x[1];  // half of the cell
  wire       v  = in_y[1];
  wire [1:0] xl = in_x[3:2];  // cell within a 16x16 block
  wire [1:0] yl = in_y[3:2];
  wire [1:0] xh = in_x[5:4];  // block
  wire [1:0] yh = in_y[5:4];

  // y = 0..15
  wire [5:0] b00 = pick4(yl,
      pick4(xl, h ? 6'd28 : 6'd30, h ? 6'd26 : 6'd27, v ? 6'd24 : 6'd26, v ? 6'd22 : 6'd24),
      pick4(xl, h ? 6'd26 : 6'd27, v ? 6'd23 : 6'd24, v ? 6'd20 : 6'd22, v ? 6'd18 : 6'd20),
      pick4(xl, h ? 6'd23 : 6'd24, h ? 6'd20 : 6'd21, v ? 6'd17 : 6'd18, v ? 6'd15 : 6'd16),
      pick4(xl, h ? 6'd22 : 6'd23, 6'd19, 6'd16, 6'd14));
  wire [5:0] b01 = pick4(yl,
      pick4(xl, 6'd21, 6'd18, v ? 6'd16 : 6'd18, 6'd18),
      pick4(xl, v ? 6'd18 : 6'd19, v ? 6'd15 : 6'd16, 6'd16, 6'd18),
      pick4(xl, 6'd15, 6'd15, 6'd15, 6'd17),
      pick4(xl, 6'd14, 6'd12, h ? 6'd12 : 6'd11, 6'd14));
  wire [5:0] b02 = pick4(yl,
      pick4(xl, 6'd20, v ? 6'd18 : 6'd20, 6'd19, 6'd22),
      pick4(xl, v ? 6'd17 : 6'd18, 6'd16, 6'd19, v ? 6'd18 : 6'd20),
      pick4(xl, v ? 6'd15 : 6'd16, 6'd15, 6'd18, 6'd16),
      pick4(xl, 6'd14, 6'd16, h ? 6'd16 : 6'd17, 6'd15));
  wire [5:0] b03 = pick4(yl,
      pick4(xl, h ? 6'd23 : 6'd22, h ? 6'd26 : 6'd24, h ? 6'd30 : 6'd28, h ? 6'd32 : 6'd31),
      pick4(xl, h ? 6'd20 : 6'd18, h ? 6'd24 : 6'd22, h ? 6'd27 : 6'd26, v ? 6'd29 : 6'd30),
      pick4(xl, h ? 6'd18 : 6'd16, h ? 6'd22 : 6'd20, v ? 6'd24 : 6'd26, v ? 6'd26 : 6'd27),
      pick4(xl, 6'd17, 6'd21, 6'd22, v ? 6'd22 : 6'd23));

  // y = 16..31
  wire [5:0] b10 = pick4(yl,
      pick4(xl, 6'd21, 6'd19, h ? 6'd17 : 6'd18, 6'd16),
      pick4(xl, 6'd19, 6'd19, 6'd19, 6'd18),
      pick4(xl, 6'd19, 6'd15, v ? 6'd16 : 6'd18, 6'd18),
      pick4(xl, h ? 6'd18 : 6'd20, h ? 6'd14 : 6'd16, 6'd15, 6'd15));
  wire [5:0] b11 = pick4(yl,
      pick4(xl, 6'd14, 6'd12, 6'd12, 6'd14),
      pick4(xl, h ? 6'd16 : 6'd17, 6'd13, 6'd13, 6'd15),
      pick4(xl, v ? 6'd16 : 6'd18, 6'd14, 6'd13, 6'd15),
      pick4(xl, 6'd14, 6'd14, 6'd15, 6'd15));
  wire [5:0] b12 = pick4(yl,
      pick4(xl, 6'd16, 6'd17, 6'd15, 6'd15),
      pick4(xl, 6'd17, 6'd17, 6'd14, 6'd14),
      pick4(xl, 6'd16, 6'd16, 6'd14, 6'd13),
      pick4(xl, 6'd16, 6'd16, 6'd15, h ? 6'd12 : 6'd13));
  wire [5:0] b13 = pick4(yl,
      pick4(xl, 6'd17, 6'd18, 6'd18, h ? 6'd20 : 6'd19),
      pick4(xl, v ? 6'd14 : 6'd15, 6'd14, v ? 6'd14 : 6'd15, h ? 6'd18 : 6'd16),
      pick4(xl, v ? 6'd11 : 6'd12, 6'd11, h ? 6'd15 : 6'd14, h ? 6'd18 : 6'd16),
      pick4(xl, v ? 6'd13 : 6'd11, h ? 6'd14 : 6'd13, h ? 6'd17 : 6'd16, h ? 6'd20 : 6'd18));

  // y = 32..47
  wire [5:0] b20 = pick4(yl,
      pick4(xl, h ? 6'd20 : 6'd21, 6'd18, 6'd15, 6'd14),
      pick4(xl, 6'd22, 6'd18, 6'd15, 6'd15),
      pick4(xl, h ? 6'd20 : 6'd22, 6'd18, 6'd15, v ? 6'd14 : 6'd15),
      pick4(xl, h ? 6'd20 : 6'd21, 6'd18, 6'd15, 6'd14));
  wire [5:0] b21 = pick4(yl,
      pick4(xl, 6'd16, 6'd16, 6'd14, 6'd14),
      pick4(xl, 6'd15, 6'd15, 6'd14, 6'd15),
      pick4(xl, 6'd17, 6'd15, 6'd15, 6'd17),
      pick4(xl, 6'd15, 6'd13, 6'd13, v ? 6'd13 : 6'd15));
  wire [5:0] b22 = pick4(yl,
      pick4(xl, 6'd17, 6'd17, 6'd15, 6'd15),
      pick4(xl, 6'd17, 6'd17, 6'd18, 6'd18),
      pick4(xl, 6'd17, 6'd16, 6'd17, 6'd19),
      pick4(xl, v ? 6'd15 : 6'd16, 6'd17, 6'd17, 6'd17));
  wire [5:0] b23 = pick4(yl,
      pick4(xl, v ? 6'd16 : 6'd14, v ? 6'd17 : 6'd16, h ? 6'd20 : 6'd18, h ? 6'd23 : 6'd21),
      pick4(xl, 6'd18, v ? 6'd21 : 6'd20, v ? 6'd23 : 6'd22, h ? 6'd25 : 6'd24),
      pick4(xl, 6'd19, 6'd21, h ? 6'd26 : 6'd24, 6'd27),
      pick4(xl, h ? 6'd18 : 6'd17, 6'd21, 6'd24, 6'd26));

  // y = 48..63
  wire [5:0] b30 = pick4(yl,
      pick4(xl, h ? 6'd22 : 6'd24, h ? 6'd18 : 6'd20, h ? 6'd15 : 6'd17, 6'd14),
      pick4(xl, 6'd24, 6'd20, 6'd17, h ? 6'd15 : 6'd16),
      pick4(xl, 6'd24, 6'd20, 6'd19, 6'd18),
      pick4(xl, 6'd24, 6'd22, 6'd22, h ? 6'd18 : 6'd20));
  wire [5:0] b31 = pick4(yl,
      pick4(xl, 6'd14, 6'd12, 6'd11, 6'd11),
      pick4(xl, 6'd14, 6'd13, 6'd13, 6'd13),
      pick4(xl, 6'd15, v ? 6'd17 : 6'd15, 6'd15, 6'd13),
      pick4(xl, 6'd17, 6'd19, 6'd17, 6'd17));
  wire [5:0] b32 = pick4(yl,
      pick4(xl, 6'd14, h ? 6'd16 : 6'd14, 6'd18, 6'd18),
      pick4(xl, 6'd12, h ? 6'd14 : 6'd12, 6'd17, 6'd20),
      pick4(xl, 6'd13, h ? 6'd15 : 6'd13, 6'd17, 6'd21),
      pick4(xl, 6'd17, 6'd17, v ? 6'd19 : 6'd17, 6'd21));
  wire [5:0] b33 = pick4(yl,
      pick4(xl, 6'd18, 6'd21, 6'd25, v ? 6'd29 : 6'd28),
      pick4(xl, 6'd20, h ? 6'd23 : 6'd22, 6'd26, h ? 6'd30 : 6'd28),
      pick4(xl, 6'd23, h ? 6'd25 : 6'd23, h ? 6'd29 : 6'd27, 6'd31),
      pick4(xl, 6'd25, 6'd27, h ? 6'd31 : 6'd29, h ? 6'd33 : 6'd32));

  assign out_distance = pick4(yh,
      pick4(xh, b00, b01, b02, b03),
      pick4(xh, b10, b11, b12, b13),
      pick4(xh, b20, b21, b22, b23),
      pick4(xh, b30, b31, b32, b33));
endmodule
