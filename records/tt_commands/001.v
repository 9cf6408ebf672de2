// No word is compared. Four bits hash the letters so far, and each bit of the unit is a few
// terms over that hash and the last letter: right on the 48 words, and arbitrary on all others.
// The result moves together with the last letter, so nothing else is stored.
//
// The hash comes from simulated annealing, for few gates and for giving words that it puts close
// together like units. The terms come from annealing a network of cells, for area times delay.
// A change to the words needs a new search.
module tt_um_commands (
    input  wire       clk,
    input  wire       rst_n,
    input  wire [7:0] ui_in,
    output wire [7:0] uo_out,
    input  wire [7:0] uio_in,
    output wire [7:0] uio_out,
    output wire [7:0] uio_oe,
    input  wire       ena
);
  wire in_valid = uio_in[0], out_ready = uio_in[1], in_last = uio_in[4];
  wire in_ready = out_ready || !in_last;
  wire out_valid = in_valid && in_last;

  wire [4:0] x = ui_in[4:0];
  reg  [3:0] h;
  wire [3:0] next;
  assign next[0] = h[1];
  assign next[1] = (x[2] | x[4]) & ~h[0];
  assign next[2] = (~x[1] | ~x[4]) & ~h[2];
  assign next[3] = (~x[1] | x[4]) & (x[4] | h[3]);

  // A reset, or a last letter that moves, neither loads nor keeps: that clears the hash.
  wire load = rst_n && in_valid && !in_last;
  wire keep = rst_n && !(in_valid && in_ready);
  always @(posedge clk) h <= {4{load}} & next | {4{keep}} & h;

  wire t0 = ~x[0] | ~h[0];
  wire t1 = ~x[3] & ~h[2];
  wire t2 = (~h[3] | ~t0 | (x[4] | x[3]) & h[1]) & ~t1;
  wire t3 = (~h[3] | ~h[2]) & ~h[1];
  wire t4 = x[0] | (~h[2] | h[0]) & x[3] | x[4] | h[3];
  wire t5 = ~x[0] & ~x[2] | ~h[0];

  wire [2:0] unit;
  assign unit[0] =
      (x[4] & x[2] | ~x[4]) & (h[3] | ~h[0]) & t2
    | x[4] & ~h[1] & t3
    | ~t4;
  assign unit[1] =
      ~h[1] & ~x[1] & h[3]
    | ~h[1] & t0 & (x[0] & ~h[2] | ~t5)
    | ~t4;
  assign unit[2] =
      (~h[0] | t3) & (~h[3] | ~h[1]) & h[2]
    | ~x[4] & t1 & t5
    | ~x[2] & t2;

  assign uo_out  = {5'd0, unit};
  assign uio_out = {4'd0, out_valid, in_ready, 2'd0};
  assign uio_oe  = 8'b0000_1100;
endmodule
