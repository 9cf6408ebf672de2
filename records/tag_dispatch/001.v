// No tag is compared. Each bit of the queue is a few terms over the tag's bits, which is right on
// the 78 listed tags and arbitrary on all other values. The terms were found by simulated
// annealing on the number of literals and inverters, so a change to the list needs a new search.
// There is no register: the logic is too shallow for one to pay.
module tag_dispatch (
    input  wire        clk,
    input  wire        rst,
    input  wire        in_valid,
    output wire        in_ready,
    input  wire [23:0] in_tag,
    output wire        out_valid,
    input  wire        out_ready,
    output wire [ 2:0] out_queue
);
  assign out_valid = in_valid;
  assign in_ready  = out_ready;

  wire [23:0] t = in_tag;

  assign out_queue[0] = ~(
      ~t[20] & ~t[19] & (t[13] | t[5])
    | ~t[22] & ~t[7] & t[6] & (t[11] | t[9])
    | t[20] & t[18] & t[15] & (t[21] | t[9])
    | t[19] & (t[22] | ~t[18]) & (t[12] | t[4]) & (t[9] | ~t[5]));

  assign out_queue[1] = (
      ~t[21] & t[13] & ~t[10] & ~t[5]
    | t[10] & t[4] & t[3] & (t[19] | t[17])
    | ~t[22] & ~t[19] & t[3] & (t[9] | t[5])
    | ~t[3] & (t[22] | t[4]) & (~t[16] | t[6]) & (~t[16] | t[2]));

  assign out_queue[2] = ~(
      ~t[22] & t[12] & (~t[19] | t[16])
    | t[21] & ~t[19] & t[15] & (t[10] | t[4])
    | t[9] & (~t[21] | ~t[7]) & (t[7] | ~t[4])
    | ~t[20] & ~t[10] & (t[16] | ~t[3]) & (t[14] | t[1]));
endmodule
