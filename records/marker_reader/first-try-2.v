module marker_reader (
    input  wire        clk,
    input  wire        rst,
    input  wire        in_valid,
    output wire        in_ready,
    input  wire [24:0] in_grid,
    output wire        out_valid,
    input  wire        out_ready,
    output wire [4:0]  out_id
);
  assign out_valid = in_valid;
  assign in_ready  = out_ready;

  wire       t = in_grid[24];
  wire [3:0] a = in_grid[23:20];
  wire [3:0] b = in_grid[19:16];
  wire [3:0] c = in_grid[15:12];
  wire [3:0] d = in_grid[11:8];
  wire [3:0] e = in_grid[7:4];
  wire [3:0] f = in_grid[3:0];

  // The cells form three disjoint sets, and at most one set holds an error.

  // Set 1 gives the number: t a1 b1 c2 c1 c0 f3 f1
  wire [4:0] x;
  assign x[4] = (~c[1] & a[1] & ~(c[0] & b[1]))
              | (c[0] & ~f[3] & (c[2] | b[1]))
              | (~c[2] & c[1] & ~c[0] & ~b[1]);
  assign x[3] = (~c[0] & f[3] & (t | c[1] | c[2]))
              | (c[2] & c[0] & t & (c[1] | ~f[1]))
              | (~c[2] & c[0] & ~b[1]);
  assign x[2] = (~c[0] & (c[1] ? (~c[2] | t) : ~f[3]))
              | (~c[2] & c[1] & ~a[1])
              | (c[2] & ~c[1] & c[0] & (~f[1] | (f[3] & ~t)));
  assign x[1] = (f[1] & b[1] & (c[1] | ~f[3]))
              | (t & f[1] & a[1])
              | (~c[1] & ~b[1] & (f[1] | ~c[2]));
  assign x[0] = (c[0] & ~f[3])
              | (c[2] & a[1] & (c[1] | ~c[0]))
              | (~c[2] & c[0] & (c[1] | t))
              | (~c[2] & c[1] & ~a[1] & ~t);

  // Set 2 gives it too: a2 a0 b2 b0 c3 d2 d0 e1 e0 f2
  wire [4:0] y;
  assign y[4] = (a[0] & ~b[0] & (b[2] | ~e[1]))
              | (b[0] & d[2] & ~a[2])
              | (a[2] & b[2] & b[0] & ~(a[0] & f[2]));
  assign y[3] = (b[0] & d[0])
              | (c[3] & ~a[2] & b[2])
              | (~e[1] & ((a[2] & d[2]) | (f[2] & ~(a[0] & e[0]))));
  assign y[2] = (~e[1] & ((d[0] & a[0]) | (~b[0] & (d[0] | a[2])) | (b[0] & c[3])))
              | (e[1] & ~d[0] & ~a[0])
              | (d[2] & ~b[0] & ~b[2]);
  assign y[1] = (e[1] & ~a[2])
              | (e[0] & ((b[2] & b[0]) | (c[3] & a[0])))
              | (a[2] & f[2] & ~(a[0] & b[2]));
  assign y[0] = (~a[2] & ((~a[0] & ~d[0]) | f[2] | (c[3] & e[0] & ~d[2])))
              | (a[2] & d[2] & (b[0] | ~e[1]))
              | (d[0] & ~b[0] & b[2] & ~(c[3] & d[2]));

  // Set 3 predicts the parity of set 1: a3 b3 d3 d1 e3 e2 f0
  wire predicted = (a[3] & d[3] & ~e[2]) | (d[1] & f[0] & (b[3] | (e[2] & ~e[3])));
  wire left  = ((t ^ a[1]) ^ c[0]) ^ (c[1] ^ c[2]);
  wire right = ((f[1] ^ f[3]) ^ b[1]) ^ predicted;

  // On a mismatch the error is in set 1 or 3, so set 2 is clean.
  assign out_id = (left ^ right) ? y : x;
endmodule
