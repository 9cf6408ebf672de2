// Stage 1: eight weighted hidden units, approximated in steps of 16 (unit 6 is
// left out). Stage 2: their sum, then a three-entry queue with a bypass.
// By hand analysis, true sum - approximate sum lies within -128 .. +144.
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
  // floor(1.5 * x)
  function [4:0] x15;
    input [3:0] x;
    begin
      x15 = {x[3] & (x[2] | (x[1] & x[0])),
             x[3] ? ~(x[2] | (x[1] & x[0])) : (x[2] & x[1]),
             x[3] ^ (x[2] ? ~x[1] : (x[1] & x[0])),
             x[2] ^ (x[1] & ~x[0]),
             x[1] ^ x[0]};
    end
  endfunction

  wire [3:0] a = in_a;
  wire [3:0] b = in_b;
  wire [3:0] c = in_c;
  wire [3:0] d = in_d;
  wire [3:0] na = ~in_a;
  wire [3:0] nb = ~in_b;
  wire [3:0] nc = ~in_c;
  wire [3:0] nd = ~in_d;
  wire [4:0] mc = x15(in_c);
  wire [4:0] md = x15(in_d);
  wire [4:0] nmd = ~md;

  // Each sum is offset so that its top bit means "not negative".
  wire [6:0] t0 = b[3] ? (b[2] ? 7'd50 : 7'd40) : (b[2] ? 7'd30 : 7'd20);
  wire [6:0] s0 = t0 + {4'd0, b[1:0], 1'b0} + {4'd0, na[3:1]} + {3'd0, nc}
                + {2'd0, nd, 1'b0} + {4'd0, nd[3:1]};

  wire [6:0] t1 = c[3] ? 7'd29 : 7'd39;
  wire [6:0] s1 = t1 + {2'd0, a, a[2]} + {5'd0, a[3], 1'b0} + {4'd0, nb[3:1]}
                + {4'd0, nc[2:0]} + {2'd0, md};

  wire [5:0] t2 = c[2] ? (c[1] ? (c[0] ? 6'd23 : 6'd19) : (c[0] ? 6'd16 : 6'd12))
                       : (c[1] ? (c[0] ? 6'd9 : 6'd5) : 6'd2);
  wire [5:0] s2 = t2 + {4'd0, b[3:2]} + {1'b0, nmd};
  wire       e2 = c[3] & (|c[2:0]);

  wire       g3 = b[3] & na[3];
  wire       ng3 = ~g3;
  wire [4:0] s3 = {1'b0, g3, b[2:0]} + {2'd0, na[2:0]} + {2'd0, nd[3:1]}
                + {4'd0, ng3} + {4'd0, nc[3]};
  wire       e3 = b[3] | na[3];

  wire [5:0] t4 = b[3] ? (b[2] ? 6'd15 : 6'd18) : (b[2] ? 6'd21 : 6'd24);
  wire [5:0] s4 = t4 + {4'd0, a[3:2]} + {4'd0, nb[1:0]} + {4'd0, nc[3:2]}
                + {1'b0, d, 1'b0};

  wire [6:0] t5 = b[3] ? 7'd41 : 7'd27;
  wire [6:0] s5 = t5 + {5'd0, a[3:2]} + {3'd0, b[2:0], 1'b0} + {2'd0, nc, 1'b0}
                + {3'd0, d};

  wire [6:0] t7 = a[3] ? (a[2] ? 7'd27 : 7'd34) : (a[2] ? 7'd41 : 7'd48);
  wire [6:0] s7 = t7 + {4'd0, na[1:0], 1'b0} + {4'd0, nb[3:1]} + {2'd0, mc}
                + {2'd0, md};

  wire [5:0] t8 = c[3] ? (c[2] ? 6'd21 : 6'd22) : (c[2] ? 6'd24 : 6'd25);
  wire [6:0] s8 = {t8, nc[1]} + {2'd0, nd, nc[0]} + {3'd0, b}
                + {5'd0, a[3] & a[2], a[3] ^ a[2]};

  // Units with a negative output weight are stored inverted.
  reg [5:0] n0, n1, n5, n8, r7;
  reg [4:0] r2, r4;
  reg [3:0] r3;

  always @(posedge clk) begin
    n0 <= ~(s0[5:0] & {6{s0[6]}});
    n1 <= ~(s1[5:0] & {6{s1[6]}});
    n5 <= ~(s5[5:0] & {6{s5[6]}});
    n8 <= ~(s8[5:0] & {6{s8[6]}});
    r2 <= s2[4:0] & {5{s2[5] & e2}};
    r3 <= s3[3:0] & {4{s3[4] & e3}};
    r4 <= s4[4:0] & {5{s4[5]}};
    r7 <= s7[5:0] & {6{s7[6]}};
  end

  // Top bits 10 mean above the range, and 11 below it.
  wire [7:0] q = {4'b0101, r3} + {3'd0, r2} + {3'd0, r4} + {2'd0, r7}
               + {2'd0, n0} + {2'd0, n1} + {2'd0, n5} + {2'd0, n8};
  wire [2:0] grade = {q[7] ^ q[6], q[7] ? ~q[6] : q[5], q[4]};

  // Result queue: cnt stored results, and v for the one in stage 2.
  reg       v;
  reg [1:0] cnt;
  reg [2:0] k1, k2, k3;

  wire       stored = cnt[1] | cnt[0];
  wire [2:0] oldest = cnt[1] ? (cnt[0] ? k3 : k2) : k1;
  wire       up = v & ~out_ready;
  wire       down = ~v & out_ready & stored;

  assign out_valid = v | stored;
  assign out_grade = stored ? oldest : grade;
  assign in_ready  = out_ready | ~(cnt[1] & (cnt[0] | v));

  always @(posedge clk) begin
    if (v) begin
      k1 <= grade;
      k2 <= k1;
    end
    k3 <= oldest;
    if (rst) begin
      v   <= 1'b0;
      cnt <= 2'd0;
    end else begin
      v   <= in_valid & in_ready;
      cnt <= {(cnt[1] & ~(down & ~cnt[0])) | (up & cnt[0]), cnt[0] ^ (up | down)};
    end
  end
endmodule
