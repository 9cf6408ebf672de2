// Soft demapper with one register stage.
//
// With x = in_i, y = in_q and Mk = Pk.(x,y) - |Pk|^2/2, a soft value is a
// difference of two maxima of the Mk, divided by 32. Stage 1 forms four
// differences, in units of 16:
//   w  = M0 - M1
//   nl = M0 - (up ? M4 : M6)
//   nr = M1 - (up ? M5 : M7)
//   g  = x < 0 ? M2 - M0 : M3 - M1
// Stage 2 combines them. The table constants include the rounding offsets.
module soft_demapper (
    input  wire       clk,
    input  wire       rst,
    input  wire       in_valid,
    output wire       in_ready,
    input  wire [5:0] in_i,
    input  wire [5:0] in_q,
    output reg        out_valid,
    input  wire       out_ready,
    output wire [3:0] out_soft2,
    output wire [3:0] out_soft1,
    output wire [3:0] out_soft0
);
  // ---------------------------------------------------------------- stage 1
  wire [5:0] x = in_i;
  wire [5:0] y = in_q;

  // Which outer points matter: upper or lower pair, left or right one.
  wire up_c = x[5] ? (~y[5] & (|y[4:2])) : (~y[5] | (&y[4:2]));
  wire [6:0] side_y = {~y[5], y[5], y[5:2], ~y[5] | y[1]};
  wire [6:0] side_x = {~x[5], x[4:0], 1'b0};
  wire left_c = side_y > side_x;

  // y term of nl and nr, in units of 8.
  wire [1:0] yu_lo;
  wire [4:0] yu_pos;
  wire [4:0] yu_neg;
  wire [6:0] yd;
  sd_lut #(.N(5), .W(2), .A(-19), .C(260), .SH(3), .BASE(0),   .WRAP(0)) u_yu_lo  (.a(y[4:0]), .q(yu_lo));
  sd_lut #(.N(5), .W(5), .A(-19), .C(260), .SH(5), .BASE(0),   .WRAP(0)) u_yu_pos (.a(y[4:0]), .q(yu_pos));
  sd_lut #(.N(2), .W(5), .A(-19), .C(260), .SH(5), .BASE(-4),  .WRAP(0)) u_yu_neg (.a(y[1:0]), .q(yu_neg));
  sd_lut #(.N(5), .W(7), .A(20),  .C(256), .SH(3), .BASE(-32), .WRAP(0)) u_yd     (.a(y[4:0]), .q(yd));
  wire [6:0] y_up = {(y[5] ? yu_neg : yu_pos), yu_lo};
  wire [6:0] y_dn = {(y[5] ? yd[6:4] : 3'b010), yd[3:0]};
  wire [6:0] yt = up_c ? y_up : y_dn;

  // x terms of nl and nr, in units of 8.
  wire [6:0] xd;
  wire [1:0] xu_lo;
  wire [4:0] xu_pos;
  wire [4:0] xu_neg;
  sd_lut #(.N(5), .W(7), .A(12), .C(24),  .SH(3), .BASE(-32), .WRAP(0)) u_xd     (.a(x[4:0]), .q(xd));
  sd_lut #(.N(5), .W(2), .A(-9), .C(-13), .SH(3), .BASE(0),   .WRAP(0)) u_xu_lo  (.a(x[4:0]), .q(xu_lo));
  sd_lut #(.N(5), .W(5), .A(-9), .C(-13), .SH(5), .BASE(0),   .WRAP(0)) u_xu_pos (.a(x[4:0]), .q(xu_pos));
  sd_lut #(.N(4), .W(5), .A(-9), .C(-13), .SH(5), .BASE(-16), .WRAP(0)) u_xu_neg (.a(x[3:0]), .q(xu_neg));
  wire       x_ge9 = x[3] & (|x[2:0]);
  wire [6:0] x_2   = {{3{x[5]}}, x[5:2]};
  wire [6:0] xl_dn = {(x[5] ? xd[6:4] : {2'b00, x_ge9}), xd[3:0]};
  wire [6:0] xr_up = {(x[5] ? xu_neg : xu_pos), xu_lo};
  wire [6:0] xl = up_c ? x_2 : xl_dn;
  wire [6:0] xr = up_c ? xr_up : x_2;

  wire [7:0] nl_c = {yt[6], yt} + {xl[6], xl};
  wire [7:0] nr_c = {yt[6], yt} + {xr[6], xr};

  // w, modulo 1024.
  wire [6:0] wy;
  wire [6:0] wx;
  sd_lut #(.N(6), .W(7), .A(6),   .C(-226), .SH(3), .BASE(0), .WRAP(1)) u_wy (.a(y), .q(wy));
  sd_lut #(.N(6), .W(7), .A(-13), .C(248),  .SH(3), .BASE(0), .WRAP(1)) u_wx (.a(x), .q(wx));
  wire [6:0] w_c = wy + wx;

  // g.
  wire [5:0] gy_right;
  sd_lut #(.N(4), .W(6), .A(-5), .C(-69), .SH(2), .BASE(0), .WRAP(1)) u_gy (.a(y[5:2]), .q(gy_right));
  wire [5:0] gy = x[5] ? wy[6:1] : gy_right;
  wire [4:0] xf = x[4:0] ^ {5{x[5]}};
  wire       g_cin = x[5] & ~x[4];
  wire [5:0] g_c = {1'b0, xf} + gy + {5'b00000, g_cin};

  // -------------------------------------------------------------- registers
  reg [6:0] nl;
  reg [6:0] nr;
  reg [5:0] w;
  reg [5:0] g;
  reg       up;
  reg       left;

  assign in_ready = ~out_valid | out_ready;

  always @(posedge clk) begin
    out_valid <= ~rst & (in_valid | ~in_ready);
    if (in_ready) begin
      nl   <= nl_c[7:1];
      nr   <= nr_c[7:1];
      w    <= w_c[6:1];
      g    <= g_c;
      up   <= up_c;
      left <= left_c;
    end
  end

  // ---------------------------------------------------------------- stage 2
  // Bit 0: w - min(nl, 0) + min(nr, 0), rounded.
  wire [5:0] tl = ~(nl[5:0] & {6{nl[6]}});
  wire [5:0] tr = nr[5:0] & {6{nr[6]}};
  wire [4:0] cs = w[5:1] ^ tl[5:1] ^ tr[5:1];
  wire [4:0] cc = (w[4:0] & tl[4:0]) | (tr[4:0] & (w[4:0] | tl[4:0]));
  wire [4:0] ncc = ~cc;
  wire [4:0] s0 = cs - ncc;  // cs + cc + 1
  wire       sat0 = (w[5] ^ w[4]) | (s0[4] ^ s0[3]);
  assign out_soft0 = {(sat0 ? {~left, left, left} : s0[3:1]), s0[0]};

  // p = best inner point - best of points 4..7; d = best of 2, 3 - the same.
  wire [6:0] own = left ? nl : nr;
  wire       mix_l = left & w[5] & w[4];
  wire       mix_r = ~left & ~w[5] & ~w[4];
  wire       mix = mix_l | mix_r;
  wire [2:0] m = ({3{mix_r}} & w[2:0]) | {1'b0, ({2{mix_l}} & ~w[1:0])};
  wire [6:0] p = own + {4'b0000, m} + {6'b000000, mix};
  wire [6:0] d = own + {g[5], g};

  wire [3:0] p_lim;
  wire [3:0] d_lim;
  sd_limit u_p_lim (.v(p[6:1]), .q(p_lim));
  sd_limit u_d_lim (.v(d[6:1]), .q(d_lim));

  // Bit 2.
  assign out_soft2 = g[5] ? p_lim : d_lim;

  // Bit 1: -d, -g or p.
  wire [5:0] u = (up & own[6]) ? d[6:1] : {g[5], g[5:1]};
  wire       sat_hi = u[5] & (~(u[4] & u[3]) | ~(u[2] | u[1]));
  wire       sat_lo = ~u[5] & u[3];
  wire [3:0] u_neg = {
    ~u[5] & (|u[3:0]),
    sat_hi | (~sat_lo & (u[2] ^ (u[1] | u[0]))),
    sat_hi | (~sat_lo & (u[1] ^ u[0])),
    ~sat_hi & u[0]
  };
  assign out_soft1 = (~up & d[6]) ? p_lim : u_neg;
endmodule

// Limits a value in -32..15 to at most 6; below -8 it gives -8 or -7.
module sd_limit (
    input  wire [5:0] v,
    output wire [3:0] q
);
  assign q[3] = v[5];
  assign q[2] = v[5] ? (v[4] & v[3] & v[2]) : (v[3] | v[2]);
  assign q[1] = v[5] ? (v[4] & v[3] & v[1]) : (v[3] | v[1]);
  assign q[0] = v[0] & (v[5] | ~(v[3] | (v[2] & v[1])));
endmodule

// Constant table: the low W bits of floor((A * (BASE + a) + C) / 2**SH).
// The index a is two's complement if WRAP is 1, and unsigned otherwise.
module sd_lut #(
    parameter integer N    = 5,
    parameter integer W    = 7,
    parameter integer A    = 1,
    parameter integer C    = 0,
    parameter integer SH   = 3,
    parameter integer BASE = 0,
    parameter integer WRAP = 0
) (
    input  wire [N-1:0] a,
    output wire [W-1:0] q
);
  localparam integer SIZE = 1 << N;

  genvar b, i;
  generate
    for (b = 0; b < W; b = b + 1) begin : g_bit
      wire [SIZE-1:0] col;
      for (i = 0; i < SIZE; i = i + 1) begin : g_row
        localparam integer X = BASE + i - WRAP * SIZE * (i / (SIZE / 2));
        localparam [31:0] V = A * X + C + 8192;
        assign col[i] = V[SH+b];
      end
      assign q[b] = col[a];
    end
  endgenerate
endmodule
