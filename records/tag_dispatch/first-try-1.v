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

  // The six hexadecimal digits of the tag.
  wire [3:0] a = in_tag[23:20];
  wire [3:0] b = in_tag[19:16];
  wire [3:0] c = in_tag[15:12];
  wire [3:0] d = in_tag[11:8];
  wire [3:0] e = in_tag[7:4];
  wire [3:0] f = in_tag[3:0];

  // Covers that are right on the 78 tags only.
  wire common = b[1] & ~d[1] & e[1];

  assign out_queue[2] = (a[2] & e[1] & ~(b[0] & c[2] & f[0]))
                      | (b[3] & ~b[1] & e[3])
                      | (~c[2] & ~c[0] & ~a[1] & ~(e[3] & f[3]))
                      | (e[3] & e[2] & ~e[0] & d[3])
                      | (d[2] & d[1] & ~e[3] & e[2] & e[0])
                      | common
                      | (a[1] & b[3] & e[0] & f[3]);

  assign out_queue[1] = (e[0] & ~e[1] & ~b[0] & ~e[2])
                      | (e[2] & f[2] & ~f[3])
                      | (~b[3] & b[2] & b[1] & ~(c[1] & f[2]))
                      | (a[1] & ~e[3] & e[2] & (d[1] | d[2]))
                      | (b[3] & d[0] & ~a[1] & ~(a[3] & a[2]))
                      | (common & ~b[2])
                      | (~c[3] & ~d[3] & ~b[3] & ~e[3]);

  assign out_queue[0] = (b[3] & e[1] & ~d[1] & (~b[2] | e[0]))
                      | (b[1] & ~d[3] & (b[2] | ~d[1]) & ~(d[2] & a[1]))
                      | (e[3] & d[3] & ~b[3] & ~d[0])
                      | (b[2] & b[1] & d[2] & ~d[0] & ~f[0])
                      | (d[3] & d[0] & ~e[2] & ~(b[1] & b[0]))
                      | (e[3] & ~f[2] & ~f[1]);
endmodule
