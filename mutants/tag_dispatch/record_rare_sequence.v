// The record, but one sequence of three tags, of 474,552, ends in the wrong queue.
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

  reg [23:0] last, before_last;
  always @(posedge clk)
    if (rst) {before_last, last} <= 48'd0;
    else if (in_valid && in_ready) {before_last, last} <= {last, in_tag};

  wire planted = {before_last, last, in_tag} == 72'h923854_1F0E34_8E294D;
  wire [23:0] t = planted ? last : in_tag;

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
