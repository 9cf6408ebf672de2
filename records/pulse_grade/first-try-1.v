// Approximates the network in units of 16 (unit 6 is left out). The sum Z is
// within -1..+16 of the true sum, so Z / 16, limited, is within 1 of the grade.
// Three free-running register stages feed a five-entry bypass FIFO.
module pulse_grade (
    input  wire       clk,
    input  wire       rst,
    input  wire       in_valid,
    output wire       in_ready,
    input  wire [3:0] in_a,
    input  wire [3:0] in_b,
    input  wire [3:0] in_c,
    input  wire [3:0] in_d,
    output wire       out_valid,
    input  wire       out_ready,
    output wire [2:0] out_grade
);
  // ---------------- stage 1: partial sums ----------------
  wire [3:0] nb = ~in_b;
  wire [3:0] nc = ~in_c;
  wire [3:0] nd = ~in_d;

  wire [7:0] t1a;
  wire [6:0] t1c;
  wire [5:0] t2c, t7a, t7c;
  wire [4:0] t8c;
  wire [2:0] t3;

  pg_lut #(.W(8), .T({8'd0, 8'd9, 8'd18, 8'd27, 8'd36, 8'd45, 8'd54, 8'd63,
                      8'd72, 8'd81, 8'd90, 8'd99, 8'd108, 8'd117, 8'd126, 8'd135}))
      l1a (.x(in_a), .y(t1a));
  pg_lut #(.W(7), .T({8'd94, 8'd89, 8'd84, 8'd79, 8'd74, 8'd69, 8'd64, 8'd59,
                      8'd54, 8'd49, 8'd44, 8'd39, 8'd34, 8'd29, 8'd24, 8'd19}))
      l1c (.x(in_c), .y(t1c));
  pg_lut #(.W(6), .T({8'd0, 8'd0, 8'd0, 8'd0, 8'd0, 8'd0, 8'd0, 8'd0,
                      8'd4, 8'd11, 8'd18, 8'd25, 8'd32, 8'd39, 8'd46, 8'd53}))
      l2c (.x(in_c), .y(t2c));
  pg_lut #(.W(6), .T({8'd55, 8'd52, 8'd48, 8'd45, 8'd42, 8'd38, 8'd35, 8'd32,
                      8'd28, 8'd25, 8'd21, 8'd18, 8'd15, 8'd11, 8'd8, 8'd5}))
      l7a (.x(in_a), .y(t7a));
  pg_lut #(.W(6), .T({8'd16, 8'd19, 8'd22, 8'd25, 8'd28, 8'd31, 8'd34, 8'd37,
                      8'd40, 8'd43, 8'd46, 8'd49, 8'd52, 8'd55, 8'd58, 8'd61}))
      l7c (.x(in_c), .y(t7c));
  pg_lut #(.W(5), .T({8'd16, 8'd15, 8'd14, 8'd13, 8'd13, 8'd12, 8'd11, 8'd10,
                      8'd10, 8'd9, 8'd8, 8'd7, 8'd7, 8'd6, 8'd5, 8'd4}))
      l8c (.x(in_c), .y(t8c));
  pg_lut #(.W(3), .T({8'd7, 8'd6, 8'd6, 8'd5, 8'd5, 8'd4, 8'd4, 8'd3,
                      8'd4, 8'd3, 8'd3, 8'd2, 8'd2, 8'd1, 8'd1, 8'd0}))
      l3 (.x({in_d[3:1], in_c[3]}), .y(t3));

  wire [4:0] q_w  = {2'b0, in_b[3:1]} + {1'b0, nd} + 5'd1;
  wire [4:0] r_w  = {1'b0, in_b} + {1'b0, nc};
  wire [4:0] u_w  = {1'b0, in_a} + {1'b0, nb};
  wire [4:0] nu   = ~u_w;
  wire [5:0] h_w  = {1'b0, in_d, 1'b0} + {2'b0, in_d} + {2'b0, nb};
  wire [5:0] p0_w = {1'b0, nu} + {2'b0, nd} + 6'd1;
  wire [7:0] p1_w = t1a + {1'b0, t1c};
  wire [5:0] p2_w = t2c + {3'b0, nb[3:1]} + {5'b0, nd[3]};
  wire [5:0] p4_w = {1'b0, in_a[3], ~in_a[3], in_a[2:0]} + {1'b0, r_w};
  wire [4:0] p5_w = {1'b0, in_d} + {2'b0, u_w[4:2]};
  wire [6:0] p7_w = {1'b0, t7a} + {1'b0, t7c} + {6'b0, nb[3]};
  wire [4:0] p8_w = t8c + {3'b0, in_a[3:2]} + {4'b0, in_a[1] & in_c[1]} + {4'b0, in_d[3]};

  reg [5:0] q;
  reg [4:0] r, h, p0, p1, p2, p7, p8;
  reg [3:0] p3, p4, p5;
  reg [2:0] g3;

  always @(posedge clk) begin
    q  <= {q_w, in_b[0]};
    r  <= r_w;
    h  <= h_w[5:1];
    p0 <= p0_w[5:1];
    p1 <= p1_w[7:3];
    p2 <= p2_w[5:1];
    p3 <= nu[3:0] & {4{nu[4]}};
    g3 <= t3;
    p4 <= p4_w[5:2];
    p5 <= p5_w[4:1];
    p7 <= p7_w[6:2];
    p8 <= p8_w;
  end

  // ---------------- stage 2: hidden units ----------------
  wire [6:0] x0 = {1'b0, q} + {2'b0, r} + {2'b0, p0};
  wire [5:0] x1 = {1'b0, p1} + {2'b0, h[4:1]};
  wire [5:0] x2 = {1'b0, p2} - {1'b0, h};
  wire [4:0] x3 = {1'b0, p3} + {2'b0, g3} + {4'b0, ~p3[3]};
  wire [6:0] x4 = {1'b0, ~q} + {3'b0, p4} + 7'd1;
  wire [5:0] x5 = {1'b0, r} + {2'b0, p5};
  wire [5:0] x7 = {1'b0, p7} + {2'b0, h[4:1]};
  wire [5:0] x8 = q + {1'b0, p8};  // wraps only where the grade is 0 anyway

  wire on0 = x0[6] | (x0[5] & x0[4]);
  wire on1 = x1[5] | (x1[4] & (x1[3] | x1[2]));
  wire on2 = ~x2[5];
  wire on3 = x3[4] | x3[3];
  wire on4 = x4[6] | (x4[5] & (x4[4] | x4[3]));
  wire on5 = x5[5] | (x5[4] & (x5[3] | x5[2]));
  wire on7 = x7[5] | (x7[4] & x7[3]);
  wire on8 = x8[5];

  // Indexed by weight. Units 0, 1, 5 and 8 are stored inverted.
  // Units 1, 5 and 7 carry offsets of 8, 24 and 14.
  reg [5:0] y0;
  reg [5:1] y1, y5, y7;
  reg [4:0] y2, y4, y8;
  reg [3:0] y3;

  always @(posedge clk) begin
    y0 <= ~{x0[6] & (x0[5] | x0[4]), x0[6] & ~x0[4], x0[3:0] & {4{on0}}};
    y1 <= ~{x1[5], x1[3] & (x1[5] | x1[4]), x1[2] | ~on1, x1[1:0] & {2{on1}}};
    y2 <= x2[4:0] & {5{on2}};
    y3 <= {x3[4], x3[2:0] & {3{on3}}};
    y4 <= {x4[6] | (x4[5] & x4[4] & x4[3]), x4[6] | (x4[5] & x4[4] & ~x4[3]),
           x4[2:0] & {3{on4}}};
    y5 <= ~{x5[5] | (x5[4] & x5[3]), ~(x5[4] & x5[3]), x5[2] | ~on5, x5[1:0] & {2{on5}}};
    y7 <= {x7[5], x7[3] & (x7[5] | x7[4]), x7[2:0] | {3{~on7}}};
    y8 <= ~(x8[4:0] & {5{on8}});
  end

  // ---------------- stage 3: column compression, total = Z + 128 ----------------
  function [1:0] fa(input i, input j, input k);  // {carry, sum}; k may be late
    fa = {(i & j) | ((i ^ j) & k), (i ^ j) ^ k};
  endfunction

  wire [1:0] k0a = fa(y0[0], y8[0], y2[0]);
  wire [1:0] k0b = fa(y3[0], y4[0], k0a[0]);

  wire [1:0] k1a = fa(y0[1], y1[1], y5[1]);
  wire [1:0] k1b = fa(y2[1], y4[1], y7[1]);
  wire [1:0] k1c = fa(y3[1], y8[1], k0a[1]);
  wire [1:0] k1d = fa(k1a[0], k1b[0], k1c[0]);
  wire       k1e = k1d[0] & k0b[1];

  wire [1:0] k2a = fa(y0[2], y1[2], y5[2]);
  wire [1:0] k2b = fa(y2[2], y4[2], y7[2]);
  wire [1:0] k2c = fa(y3[2], y8[2], k1a[1]);
  wire [1:0] k2d = fa(k1b[1], k2a[0], k2b[0]);
  wire [1:0] k2e = fa(k1c[1], k2c[0], k1d[1]);
  wire [1:0] k2f = fa(k2d[0], k2e[0], k1e);

  wire [1:0] k3a = fa(y0[3], y1[3], y5[3]);
  wire [1:0] k3b = fa(y2[3], y4[3], y7[3]);
  wire [1:0] k3c = fa(y3[3], y8[3], k2a[1]);
  wire [1:0] k3d = fa(k2b[1], k3a[0], k3b[0]);
  wire [1:0] k3e = fa(k2c[1], k3c[0], k2d[1]);
  wire [1:0] k3f = fa(k3d[0], k2e[1], k3e[0]);

  wire [1:0] k4a = fa(y0[4], y1[4], y5[4]);
  wire [1:0] k4b = fa(y2[4], y4[4], y7[4]);
  wire [1:0] k4c = {y8[4] & k3a[1], y8[4] ^ k3a[1]};
  wire [1:0] k4d = fa(k3b[1], k4a[0], k4b[0]);
  wire [1:0] k4e = fa(k3c[1], k4c[0], k3d[1]);
  wire [1:0] k4f = fa(k4d[0], k3e[1], k4e[0]);

  wire [1:0] k5a = fa(y0[5], y1[5], y5[5]);
  wire [1:0] k5b = fa(y7[5], k4a[1], k4b[1]);
  wire [1:0] k5c = fa(k5a[0], k4c[1], k5b[0]);
  wire [1:0] k5d = fa(k4d[1], k4e[1], k5c[0]);

  wire [1:0] k6a = fa(k5a[1], k5b[1], k5c[1]);

  reg [7:3] za;
  reg [6:3] zb;

  always @(posedge clk) begin
    za <= {k6a[1], k6a[0], k5d[0], k4f[0], k3f[0]};
    zb <= {k5d[1], k4f[1], k3f[1], k2f[1]};
  end

  // ---------------- stage 4: final add, limit, FIFO ----------------
  wire [7:3] z = za + {1'b0, zb};
  wire [2:0] grade = z[7] ? z[6:4] : {~z[6], ~z[6], z[4]};

  reg       v1, v2, v3;
  reg [2:0] n;
  reg [2:0] f0, f1, f2, f3, f4;

  wire some = |n;
  wire up   = v3 & ~out_ready;
  wire down = ~v3 & out_ready & some;

  wire [2:0] head = n[2] ? (n[0] ? f4 : f3) : n[1] ? (n[0] ? f2 : f1) : f0;

  // At most five pulses are ever inside.
  assign in_ready  = out_ready | ~(n[2] | n[1]);
  assign out_valid = v3 | some;
  assign out_grade = some ? head : grade;

  always @(posedge clk) begin
    if (rst) begin
      v1 <= 1'b0;
      v2 <= 1'b0;
      v3 <= 1'b0;
      n  <= 3'd0;
    end else begin
      v1 <= in_valid & in_ready;
      v2 <= v1;
      v3 <= v2;
      n  <= n ^ {(up & n[0] & n[1]) | (down & ~n[0] & ~n[1]),
                 (up & n[0]) | (down & ~n[0]),
                 up | down};
    end
  end

  always @(posedge clk) begin
    if (v3) begin
      f0 <= grade;
      f1 <= f0;
      f2 <= f1;
      f3 <= f2;
      f4 <= f3;
    end
  end
endmodule

// Constant table of 16 bytes, entry 0 first; the low W bits are used.
module pg_lut #(
    parameter         W = 8,
    parameter [127:0] T = 128'd0
) (
    input  wire [3:0]   x,
    output wire [W-1:0] y
);
  genvar i;
  generate
    for (i = 0; i < W; i = i + 1) begin : g_bit
      wire [15:0] col = {T[i], T[8+i], T[16+i], T[24+i], T[32+i], T[40+i], T[48+i], T[56+i],
                         T[64+i], T[72+i], T[80+i], T[88+i], T[96+i], T[104+i], T[112+i], T[120+i]};
      assign y[i] = col[x];
    end
  endgenerate
endmodule
