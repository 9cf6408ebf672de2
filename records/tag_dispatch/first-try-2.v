module tag_dispatch (
    input  wire        clk,
    input  wire        rst,
    input  wire        in_valid,
    output wire        in_ready,
    input  wire [23:0] in_tag,
    output wire        out_valid,
    input  wire        out_ready,
    output wire [2:0]  out_queue
);
  assign out_valid = in_valid;
  assign in_ready  = out_ready;

  // The six hex digits of the tag. The first picks a small function of the rest.
  wire [3:0] a = in_tag[23:20];
  wire [3:0] b = in_tag[19:16];
  wire [3:0] c = in_tag[15:12];
  wire [3:0] d = in_tag[11:8];
  wire [3:0] e = in_tag[7:4];
  wire [3:0] f = in_tag[3:0];

  wire l0 = ~a[1] & ~a[0];
  wire l1 = ~a[1] &  a[0];
  wire l2 =  a[1] & ~a[0];
  wire l3 =  a[1] &  a[0];
  wire h0 = ~a[3] & ~a[2];
  wire h1 = ~a[3] &  a[2];
  wire h2 =  a[3] & ~a[2];
  wire h3 =  a[3] &  a[2];

  // Queue bit 2
  wire x0 = (l0 & ~(c[2] | d[0])) | (l1 & ~(c[3] | e[2])) | (a[1] & (b[1] | e[3]));
  wire x1 = a[1] ? (d[1] | (f[1] & (a[0] | ~d[0]))) : (a[0] | e[1] | f[0]);
  wire x2 = (~a[1] & d[2]) | (l0 & e[2]) | (l2 & ~d[1]) | (l3 & ~c[0] & (b[3] | f[1]));
  wire x3 = (l0 & (d[2] | e[3])) | (l1 & ~d[1]) | (a[1] & e[2]);

  // Queue bit 1
  wire y0 = (~a[0] & d[1]) | (l0 & d[0]) | (l1 & ~(d[3] & d[2])) | (a[1] & b[1]);
  wire y1 = (l0 & ~e[1]) | (l1 & ~d[1]) | (a[1] & d[3] & c[2]) | (l3 & d[0]);
  wire y2 = (l0 & (b[3] | c[1])) | (l1 & (e[3] | e[2])) | (l2 & e[2]) | (l3 & c[0] & f[1]);
  wire y3 = a[1] | (~a[0] & d[1]);

  // Queue bit 0
  wire z0 = (l0 & (b[3] | b[2])) | (l1 & (b[0] | ~d[3])) | (a[1] & e[0]);
  wire z1 = (l0 & ~(e[1] | d[0])) | (l1 & d[3]) | (l2 & ~d[1]) | (l3 & e[2]);
  wire z2 = (~a[0] & c[2] & (a[1] | c[3])) | (l1 & e[3]) | (l3 & (~f[3] | (b[3] & ~e[3])));
  wire z3 = l1 | (d[3] & d[2]);

  assign out_queue[2] = (h0 & x0) | (h1 & x1) | (h2 & x2) | (h3 & x3);
  assign out_queue[1] = (h0 & y0) | (h1 & y1) | (h2 & y2) | (h3 & y3);
  assign out_queue[0] = (h0 & z0) | (h1 & z1) | (h2 & z2) | (h3 & z3);
endmodule
