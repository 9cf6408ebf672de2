// Soft demapper with one register stage.
//
// Let mk be minus the squared distance to point k, in units of 32 (half an
// output step). Stage 1 forms four differences:
//   a = m0 - (top  ? m4 : m6)        g = m0 - m1   (modulo 32)
//   b = m1 - (top  ? m5 : m7)        h = left ? m2 - m0 : m3 - m1
// Stage 2, with p = odd ? b : a, halves and limits:
//   soft2 = p + max(0, wedge ? g : h)
//   soft1 = top ? -(h + min(p, 0)) : min(p, -h)
//   soft0 = g + min(b, 0) - min(a, 0)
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
  // ---------------------------------------------------------------- handshake
  assign in_ready = ~out_valid | out_ready;

  always @(posedge clk) out_valid <= ~rst & (in_valid | ~in_ready);

  // ------------------------------------------------------------------ regions
  wire [5:0] x = in_i;
  wire [5:0] y = in_q;

  // y >= 4 on the left, y >= -4 on the right
  wire top = y[5] ? (~x[5] & y[4] & y[3] & y[2]) : (~x[5] | y[4] | y[3] | y[2]);

  // right of the line x = y / 4
  wire k0 = y[5] & ~(y[4] & y[3] & y[2]);
  wire k1 = (x[0] & ~y[2]) | ((x[0] | ~y[2]) & k0);
  wire k2 = (x[1] & ~y[3]) | ((x[1] | ~y[3]) & k1);
  wire k3 = (x[2] & ~y[4]) | ((x[2] | ~y[4]) & k2);
  wire odd = x[5] ? (x[4] & x[3] & y[5] & k3) : (x[4] | x[3] | y[5] | k3);

  // where points 0 and 5 may be the pair that decides bit 2
  wire wedge = ~x[5] & ~x[4] & ~y[5] & (x[3] ? (~x[2] & y[4]) : k3);

  // where bit 0 is known to be saturated
  wire far = (x[5] ^ x[4]) | (x[5] & ~x[3] & ~y[5] & y[4]) | (~x[5] & x[3] & y[5] & ~y[4]);

  // ------------------------------------------------------------------- tables
  wire [5:0] ty;   // y term of a and b
  wire [5:0] tax;  // x term of a, bottom
  wire [5:0] tbx;  // x term of b, top
  wire [6:0] tgx;  // x term of g, two more fraction bits
  wire [7:0] thx;  // x term of h, two more fraction bits
  wire [6:0] yidx = {y, x[5]};

  genvar n, i;
  generate
    for (n = 0; n < 6; n = n + 1) begin : g_ty
      wire [127:0] t;
      for (i = 0; i < 128; i = i + 1) begin : g_e
        localparam integer YV = (i >= 64) ? (i / 2 - 64) : (i / 2);
        localparam integer TH = (i % 2 == 1) ? 4 : -4;
        localparam integer V = (YV >= TH) ? ((264 - 19 * YV) >>> 4) : ((5 * YV + 65) >>> 2);
        assign t[i] = V[n];
      end
      assign ty[n] = t[yidx];
    end

    for (n = 0; n < 6; n = n + 1) begin : g_tab
      wire [63:0] ta;
      wire [63:0] tb;
      for (i = 0; i < 64; i = i + 1) begin : g_e
        localparam integer XV = (i >= 32) ? (i - 64) : i;
        localparam integer XA = (XV > 15) ? (XV - 32) : XV;
        localparam integer XB = (XV < -16) ? (XV + 32) : XV;
        localparam integer VA = (3 * XA + 6) >>> 2;
        localparam integer VB = (-13 - 9 * XB) >>> 4;
        assign ta[i] = VA[n];
        assign tb[i] = VB[n];
      end
      assign tax[n] = ta[x];
      assign tbx[n] = tb[x];
    end

    for (n = 0; n < 7; n = n + 1) begin : g_tg
      wire [31:0] t;
      for (i = 0; i < 32; i = i + 1) begin : g_e
        localparam integer XV = (i >= 16) ? (i - 32) : i;
        localparam integer V = (-156 - 13 * XV) >>> 2;
        assign t[i] = V[n];
      end
      assign tgx[n] = t[x[4:0]];
    end

    for (n = 0; n < 8; n = n + 1) begin : g_th
      wire [63:0] t;
      for (i = 0; i < 64; i = i + 1) begin : g_e
        localparam integer XV = (i >= 32) ? (i - 64) : i;
        localparam integer V = (XV < 0) ? ((-441 - 17 * XV) >>> 2) : (4 * XV - 155);
        assign t[i] = V[n];
      end
      assign thx[n] = t[x];
    end
  endgenerate

  wire [5:0] u = {~y[5], y[4:0]};  // y + 32

  // t6 = u + (u >> 1)
  wire c1 = u[0] & u[1];
  wire c2 = u[1] & (u[2] | u[0]);
  wire c3 = (u[2] & (u[3] | u[1])) | (u[3] & c1);
  wire c4 = (u[3] & (u[4] | u[2] | c1)) | (u[4] & u[2] & u[1]);
  wire c5 = (u[4] & (u[5] | u[3] | (u[2] & u[1]))) | (u[5] & u[3] & (u[2] | c1));
  wire c6 = u[5] & (u[4] | (u[3] & (u[2] | c1)));
  wire [6:0] t6 = {1'b0, u} ^ {2'b00, u[5:1]} ^ {c6, c5, c4, c3, c2, c1, 1'b0};

  // t5 = u + (u >> 2)
  wire d1 = u[0] & u[2];
  wire d2 = (u[1] & u[3]) | ((u[1] | u[3]) & d1);
  wire d3 = (u[2] & u[4]) | ((u[2] | u[4]) & d2);
  wire d4 = (u[3] & u[5]) | ((u[3] | u[5]) & d3);
  wire d5 = u[4] & d4;
  wire d6 = u[5] & u[4] & (u[3] | u[2]);
  wire [6:0] t5 = {1'b0, u} ^ {3'b000, u[5:2]} ^ {d6, d5, d4, d3, d2, d1, 1'b0};

  // ------------------------------------------------------------------ stage 1
  wire [5:0] x8 = {{3{x[5]}}, x[5:3]};
  wire [5:0] xa = top ? x8 : tax;
  wire [5:0] xb = top ? tbx : x8;
  wire [6:0] hy = x[5] ? t6 : ~t5;

  wire [6:0] asum = {ty[5], ty} + {xa[5], xa};
  wire [6:0] bsum = {ty[5], ty} + {xb[5], xb};
  wire [6:0] gsum = tgx + t6;
  wire [7:0] hsum = thx + {1'b0, hy};

  reg [6:0] a;
  reg [5:0] b;
  reg [4:0] g;
  reg [5:0] h;
  reg top_r, odd_r, wedge_r, far_r;

  always @(posedge clk) begin
    if (in_ready) begin
      a       <= asum;
      // below -32 every output is saturated, so b is folded back into range
      b       <= {bsum[6], bsum[4] & (bsum[5] | ~bsum[6]), bsum[3:0]};
      g       <= gsum[6:2];
      h       <= hsum[7:2];
      top_r   <= top;
      odd_r   <= odd;
      wedge_r <= wedge;
      far_r   <= far;
    end
  end

  // ------------------------------------------------------------------ stage 2
  // halve a value below 32, and limit it to -8 .. 6
  function automatic [3:0] limit(input [6:1] v);
    begin
      limit = v[6] ? {1'b1, v[3] & v[5] & v[4], v[2] & v[5] & v[4], v[1]}
                   : {1'b0, v[4] | v[3], v[4] | v[2], v[1] & ~v[4] & ~(v[3] & v[2])};
    end
  endfunction

  wire [6:0] p  = odd_r ? {b[5], b} : a;
  wire [6:0] hx = {h[5], h};
  wire [6:0] w  = wedge_r ? {4'b0000, g[2:0]} : hx;
  wire [6:0] r  = p + w;

  wire [3:0] lim_p = limit(p[6:1]);
  wire [3:0] lim_r = limit(r[6:1]);

  // bit 2
  wire w_neg = wedge_r ? g[3] : h[5];
  assign out_soft2 = w_neg ? lim_p : lim_r;

  // bit 1
  wire       use_r = top_r & ~wedge_r & p[6];
  wire [6:1] m     = use_r ? r[6:1] : hx[6:1];
  wire [2:0] nl    = {m[3] ^ (m[2] | m[1]), m[2] ^ m[1], m[1]};
  wire       m_big = ~(m[5] & m[4] & (m[3] | m[2]));
  wire [3:0] neg_m = m[6] ? {1'b0, nl[2] | m_big, nl[1] | m_big, nl[0] & ~m_big}
                          : {|m[4:1], nl[2] & ~m[4], nl[1] & ~m[4], nl[0]};
  assign out_soft1 = (~top_r & r[6]) ? lim_p : neg_m;

  // bit 0, modulo 32; odd_r tells on which side it overflows
  wire [4:0] am   = a[4:0] & {5{a[6]}};
  wire [4:0] bm   = b[4:0] & {5{b[5]}};
  wire [4:0] s    = g + bm - am;
  wire       sat0 = far_r | (odd_r ? (~s[4] & s[3]) : s[4]);
  wire       any0 = far_r | s[4] | s[3];
  assign out_soft0 = {odd_r & any0, odd_r ? (~far_r & s[4] & s[3]) : any0, sat0 | s[2], ~sat0 & s[1]};
endmodule
