// index = (A(x) + B(x) * (y - 21) / 16 + C(x) * W(y)) / 4, where W is a parabola.
// Stage 1: tables and partial products. Stage 2: carry-save tree.
// Stage 3: final adder and a skid register, so that stage 1 never has to hold.
module tt_um_heat_index (
    input  wire       clk,
    input  wire       rst_n,
    input  wire [7:0] ui_in,
    output wire [7:0] uo_out,
    input  wire [7:0] uio_in,
    output wire [7:0] uio_out,
    output wire [7:0] uio_oe,
    input  wire       ena
);

  // Constant function: the coefficients for heat h, in the mild region (ml = 1)
  // or outside it. It models the datapath exactly, and picks an A that is right
  // for every damp. If no single A is, the damps marked in `patch` get a second.
  // Result: {patch[63:0], second A[9:0], A[9:0], C code[3:0], B[8:0]}.
  function [96:0] fit;
    input integer h;
    input integer ml;
    integer thr, d0, d1, d, tr, found;
    integer k0, k1, k2, k3, cq, sl, cn;
    integer b0, bstep, c0, c1, bb, cc;
    integer fl, fm, kk, ww, need, lo, hi, hi0, a1, a2;
    reg [63:0] patch;
    begin
      thr = (h < 8) ? 14 : (h < 12) ? 16 : (h < 14) ? 18 : (h < 16) ? 22 : (h == 16) ? 26 : 64;
      d0 = (ml != 0) ? thr : 0;
      d1 = (ml != 0) ? 64 : thr;

      // severe, times 2^18, as a polynomial in damp
      k0 = 8126464 + 90112 * h + 3136 * h * h - 27 * h * h * h;
      k1 = 11072 * h + 86 * h * h - 237568;
      k2 = 2624 - 119 * h;
      k3 = 47 * h * h;

      // First guesses. B is kept with an offset of 64, and C = 3 * (code - 10).
      cq = 64 * k2 + k3;
      sl = 64 * k1 + cq * (thr - 1) + 16777216;
      b0 = (h < 12) ? (((sl + 131072) >> 19) * 2) : (sl >> 18);
      bstep = (sl > (2 * b0 + 1) * 131072) ? 2 : 0;
      cn = cq + 129024;
      c0 = cn / 12288;
      c1 = ((cn - c0 * 12288 >= 6144) || (c0 == 0)) ? c0 + 1 : c0 - 1;
      if (h <= 16) begin
        c0 = 10;
        c1 = 10;
      end
      if (ml != 0) begin
        b0 = 76;
        bstep = 1;
      end

      found = 0;
      patch = 64'd0;
      bb = b0;
      cc = c0;
      lo = 0;
      hi = 0;
      hi0 = 0;
      for (tr = 0; tr < 9; tr = tr + 1) begin
        if (found == 0) begin
          bb = ((tr & 5) == 0) ? b0 :
               ((tr & 5) == 1) ? b0 + bstep - 1 :
               ((tr & 5) == 4) ? b0 + 1 - bstep : b0 + 2 * bstep - 2;
          cc = ((tr & 2) == 0) ? c0 : c1;
          lo = 0;
          hi = 100000;
          for (d = d0; d < d1; d = d + 1) begin
            fl = (k0 + d * (k1 + d * k2) + ((k3 * d * d) >> 6)) >> 18;
            fm = (1152 + 57 * h + 13 * d) >> 6;
            kk = (d >= 32) ? d - 32 : 31 - d;
            ww = (3 * kk * (kk + 1)) >> 7;
            need = 4 * ((fm > fl) ? fm : fl) + 2560
                - (((d & 48) == 0) ? 575 - bb : ((d & 48) == 16) ? 512 :
                   ((d & 48) == 32) ? 448 + bb : 385 + 2 * bb)
                - ((((d & 12) == 0) ? 575 - bb : ((d & 12) == 4) ? 512 :
                    ((d & 12) == 8) ? 448 + bb : 385 + 2 * bb) >> 2)
                - ((((d & 3) == 0) ? 575 - bb : ((d & 3) == 1) ? 512 :
                    ((d & 3) == 2) ? 448 + bb : 385 + 2 * bb) >> 4)
                - (((cc & 12) == 0) ? 31 - ww : ((cc & 12) == 4) ? 15 - (ww >> 1) :
                   ((cc & 12) == 8) ? 0 : (ww >> 1))
                - (((cc & 3) == 0) ? 7 - (ww >> 2) : ((cc & 3) == 1) ? 3 - (ww >> 3) :
                   ((cc & 3) == 2) ? 0 : (ww >> 3));
            lo = (need > lo) ? need : lo;
            hi = (need + 7 < hi) ? need + 7 : hi;
            if ((tr == 8) && (need > hi0)) patch = patch | (64'd1 << d);
          end
          if (tr == 0) hi0 = hi;
          if (lo <= hi) found = 1;
        end
      end

      a1 = ((hi >> 2) * 4 >= lo) ? (hi >> 2) * 4 : ((hi >> 1) * 2 >= lo) ? (hi >> 1) * 2 : hi;
      a2 = (found != 0) ? a1 : lo;
      bb = bb + 448;
      fit = {patch, a2[9:0], a1[9:0], cc[3:0], bb[8:0]};
    end
  endfunction

  // Full adder: {carry, sum}. The third input is the fast one.
  function [1:0] fa;
    input i0;
    input i1;
    input i2;
    begin
      fa = {(i0 & i1) | ((i0 | i1) & i2), (i0 ^ i1) ^ i2};
    end
  endfunction

  // (B + 1/2) * (dg - 1), rounded down
  function [9:0] prod;
    input [8:0] bv;
    input [1:0] dg;
    begin
      prod = ({10{~dg[1] & ~dg[0]}} & ~{bv[8], bv})
           | ({10{dg[1] & ~dg[0]}} & {bv[8], bv})
           | ({10{dg[1] & dg[0]}} & {bv, 1'b1});
    end
  endfunction

  // ---------------------------------------------------------------- stage 1
  wire [5:0] x = ui_in[5:0];
  wire [5:0] y = {uio_in[7:4], ui_in[7:6]};
  wire [4:0] k = y[4:0] ^ {5{~y[5]}};

  wire [23*64-1:0] sev_bits;
  wire [10*17-1:0] mild_bits;
  wire [5*32-1:0] w_bits;
  wire [22:0] sev;
  wire [9:0] a_mild;
  wire [4:0] w;

  genvar i, j;
  generate
    for (i = 0; i < 64; i = i + 1) begin : g_sev
      localparam [96:0] R = fit(i, 0);
      wire [22:0] entry;
      if (R[96:33] == 64'd0) begin : g_plain
        assign entry = R[22:0];
      end else begin : g_patched
        wire [63:0] marks = R[96:33];
        assign entry = {marks[y] ? R[32:23] : R[22:13], R[12:0]};
      end
      for (j = 0; j < 23; j = j + 1) begin : g_bit
        assign sev_bits[j*64+i] = entry[j];
      end
    end
    for (i = 0; i < 17; i = i + 1) begin : g_mild
      localparam [96:0] R = fit(i, 1);
      for (j = 0; j < 10; j = j + 1) begin : g_bit
        assign mild_bits[j*17+i] = R[13+j];
      end
    end
    for (i = 0; i < 32; i = i + 1) begin : g_w
      localparam [31:0] R = (3 * i * (i + 1)) >> 7;
      for (j = 0; j < 5; j = j + 1) begin : g_bit
        assign w_bits[j*32+i] = R[j];
      end
    end

    for (i = 0; i < 23; i = i + 1) begin : g_sev_read
      wire [63:0] col = sev_bits[i*64+:64];
      assign sev[i] = col[x];
    end
    for (i = 0; i < 10; i = i + 1) begin : g_mild_read
      wire [15:0] col = mild_bits[i*17+:16];
      assign a_mild[i] = x[4] ? mild_bits[i*17+16] : col[x[3:0]];
    end
    for (i = 0; i < 5; i = i + 1) begin : g_w_read
      wire [31:0] col = w_bits[i*32+:32];
      assign w[i] = col[k];
    end
  endgenerate

  wire ge16 = y[5] | y[4];
  wire ge14 = ge16 | (y[3] & y[2] & y[1]);
  wire ge18 = y[5] | (y[4] & (y[3] | y[2] | y[1]));
  wire ge22 = y[5] | (y[4] & (y[3] | (y[2] & y[1])));
  wire ge26 = y[5] | (y[4] & y[3] & (y[2] | y[1]));
  wire mild = ~x[5] & (x[4] ? (~(|x[3:0]) & ge26) :
                       (x[3] ? (x[2] ? (x[1] ? ge22 : ge18) : ge16) : ge14));

  wire [9:0] a = mild ? a_mild : sev[22:13];
  wire [8:0] b = mild ? 9'd12 : sev[8:0];
  wire [3:0] c = sev[12:9];

  wire [4:0] qh = ({5{~c[3] & ~c[2]}} & ~w)
                | ({5{~c[3] & c[2]}} & {1'b0, ~w[4:1]})
                | ({5{c[3] & c[2]}} & {1'b0, w[4:1]});
  wire [2:0] ql = ({3{~c[1] & ~c[0]}} & ~w[4:2])
                | ({3{~c[1] & c[0]}} & {1'b0, ~w[4:3]})
                | ({3{c[1] & c[0]}} & {1'b0, w[4:3]});

  wire [9:0] p2 = prod(b, y[5:4]);
  wire [9:0] p1_full = prod(b, y[3:2]);
  wire [9:0] p0_full = prod(b, y[1:0]);
  wire [7:0] p1 = {~p1_full[9], p1_full[8:2]};
  wire [5:0] p0 = {~p0_full[9], p0_full[8:4]};

  // The bits that are ready early get one level of full adders here.
  wire [7:0] ea = {p1[7:6], p0[5:3], ql};
  wire [7:0] eb = {a[7:6], p1[5], qh};
  wire [7:0] ec = {p2[7:6], a[5:0]};

  reg [7:0] e;
  reg [8:1] g;
  reg [9:8] t;
  reg [2:0] r0;
  reg [4:0] r1;
  reg [5:0] r2;

  always @(posedge clk) begin
    e  <= (ea ^ eb) ^ ec;
    g  <= (ea & eb) | ((ea | eb) & ec);
    t  <= {a[9] ^ p2[9] ^ (a[8] & p2[8]), a[8] ^ p2[8]};
    r0 <= p0[2:0];
    r1 <= p1[4:0];
    r2 <= p2[5:0];
  end

  // ---------------------------------------------------------------- stage 2
  wire two = ((e[0] | r0[0]) & (r1[0] | r2[0])) | (e[0] & r0[0]) | (r1[0] & r2[0]);
  wire four = e[0] & r0[0] & r1[0] & r2[0];

  wire [1:0] f1a = fa(r0[1], r1[1], r2[1]);
  wire [1:0] f1b = fa(e[1], g[1], four);
  wire [1:0] f1c = fa(two, f1a[0], f1b[0]);

  wire [1:0] f2a = fa(r0[2], r1[2], r2[2]);
  wire [1:0] f2b = fa(e[2], g[2], f1a[1]);
  wire [1:0] f2c = fa(f1b[1], f2a[0], f2b[0]);
  wire [1:0] h2 = {f2c[0] & f1c[1], f2c[0] ^ f1c[1]};

  wire [1:0] f3a = fa(e[3], r1[3], r2[3]);
  wire [1:0] f3b = fa(g[3], f2a[1], f3a[0]);
  wire [1:0] f3c = fa(f2b[1], f2c[1], f3b[0]);

  wire [1:0] f4a = fa(e[4], r1[4], r2[4]);
  wire [1:0] f4b = fa(g[4], f3a[1], f4a[0]);
  wire [1:0] h4 = {f4b[0] & f3b[1], f4b[0] ^ f3b[1]};

  wire [1:0] f5a = fa(e[5], g[5], r2[5]);
  wire [1:0] f5b = fa(f4a[1], f5a[0], f4b[1]);

  wire [1:0] f6 = fa(e[6], g[6], f5a[1]);
  wire [1:0] f7 = fa(e[7], g[7], f6[1]);
  wire [1:0] f8 = fa(t[8], g[8], f7[1]);

  reg [7:0] m;
  reg [4:1] n;
  reg [7:0] skid;
  reg v1, v2, skid_valid;

  always @(posedge clk) begin
    if (!skid_valid) begin
      m <= {t[9] ^ f8[1], f8[0], f7[0], f6[0], f5b[0], h4[0], f3c[0], h2[0]};
      n <= {f5b[1], h4[1], f3c[1], h2[1]};
    end
  end

  // ---------------------------------------------------------------- stage 3
  wire [6:0] upper = m[7:1] + {3'b000, n};
  wire [7:0] result = skid_valid ? skid : {upper, m[0]};

  wire out_valid = skid_valid | v2;
  wire stall = out_valid & ~uio_in[1];

  always @(posedge clk) begin
    skid       <= result;
    skid_valid <= rst_n & stall;
    v1         <= rst_n & uio_in[0] & ~stall;
    v2         <= rst_n & (v1 | (skid_valid & v2));
  end

  assign uo_out  = result;
  assign uio_out = {4'b0000, out_valid, ~stall, 2'b00};
  assign uio_oe  = 8'b0000_1100;

  wire unused = &{1'b0, ena, uio_in[3:2], p1_full[1:0], p0_full[3:0], f1c[0]};

endmodule
