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

  // The hexadecimal digits of the grid.
  wire       g = in_grid[24];
  wire [3:0] a = in_grid[23:20];
  wire [3:0] b = in_grid[19:16];
  wire [3:0] c = in_grid[15:12];
  wire [3:0] d = in_grid[11:8];
  wire [3:0] e = in_grid[7:4];
  wire [3:0] f = in_grid[3:0];

  // Each bit of the number is voted on by three functions. All three are right
  // on the exact markers and they read disjoint cells, so a flip spoils at most one.
  wire [4:0] p, q, r;

  assign p[4] = (a[1] & a[0] & ~(c[1] & b[0]))
              | (a[1] & ~b[1] & ~c[1])
              | (c[1] & ~a[1] & ~b[2] & ~(b[3] & b[1]));
  assign q[4] = (~g & d[2] & (a[3] | ~c[3]))
              | (a[3] & ~a[2] & (c[3] | c[2]))
              | (g & ~a[3] & a[2])
              | (~g & c[2] & ~a[2] & ~d[2])
              | (a[2] & ~c[3] & ~d[1]);
  assign r[4] = (e[3] & e[2] & (e[1] | e[0]))
              | (c[0] & ~f[3] & e[0])
              | (~e[3] & ~e[1] & (c[0] | ~f[3]))
              | (~d[3] & ~d[0] & f[3] & ~f[1]);

  assign p[3] = (~e[1] & f[1] & (e[3] | f[3]))
              | (f[3] & f[0] & (~e[1] | (~e[3] & ~f[1])));
  assign q[3] = (c[1] & a[0])
              | (f[2] & ~d[2] & ~(c[2] & c[0]))
              | (g & ~e[2] & b[2] & (c[3] | c[2]));
  assign r[3] = (a[3] & ~b[1] & d[1])
              | (~d[3] & ~e[0] & ~(b[3] & b[1]))
              | (b[3] & b[1] & e[0] & (~d[3] | d[1]));

  assign p[2] = (c[1] & ~c[0] & (g | ~c[2]))
              | (g & a[2] & ~c[0])
              | (c[0] & c[2] & ~c[1] & ~(a[3] & c[3]))
              | (a[3] & ~a[1] & c[1]);
  assign q[2] = (d[3] & d[1] & ~f[1])
              | (e[0] & ~d[3] & b[2])
              | (d[3] & ~b[2] & (d[1] | ~a[0]))
              | (a[0] & d[0]);
  assign r[2] = (b[1] & ~d[2] & ~f[0])
              | (b[1] & e[2] & ~e[1])
              | (e[3] & f[2] & f[0])
              | (d[2] & f[0] & ~e[1])
              | (~f[2] & ~f[0] & ((~b[3] & f[3]) | (~d[2] & ~f[3])));

  assign p[1] = (f[1] & (f[0] | (b[1] & c[1])))
              | (~a[1] & ~c[1])
              | (c[3] & a[0] & ~f[0]);
  assign q[1] = (e[1] & ~e[3])
              | (b[0] & ~d[1] & (~g | e[1]))
              | (g & (e[0] | f[2]));
  assign r[1] = (b[3] & ~c[2] & ~(a[3] & c[0]))
              | (~a[3] & ~a[2] & ~c[2])
              | (~d[0] & ~b[3] & c[2] & (d[3] | d[2]))
              | (~d[0] & c[0] & d[3] & d[2]);

  assign p[0] = (~f[3] & f[1])
              | (f[0] & ((e[2] & f[3]) | e[0]))
              | (d[2] & ~e[2] & ~f[0]);
  assign q[0] = (~a[3] & ~a[2] & (a[1] | (~g & c[1])))
              | (a[3] & c[1] & (a[1] | ~a[2] | ~g))
              | (a[3] & ~g & a[1]);
  assign r[0] = (c[0] & ((b[1] & d[3]) | (d[1] & e[3])))
              | (~e[3] & b[0] & ~d[0])
              | (~b[2] & a[0] & ~c[0]);

  assign out_id = (p & q) | (r & (p | q));
endmodule
