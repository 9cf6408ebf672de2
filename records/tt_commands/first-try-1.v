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
  wire in_valid  = uio_in[0];
  wire out_ready = uio_in[1];
  wire in_last   = uio_in[4];

  wire x0 = ui_in[0];
  wire x1 = ui_in[1];
  wire x2 = ui_in[2];
  wire x3 = ui_in[3];
  wire x4 = ui_in[4];

  // a, b, c: bit 1 of the three letters before this one (a is the newest).
  // d: a one-bit class of the letter before this one.
  // Each word overwrites all the state that its result depends on (the result
  // of ARM does not depend on c), so no reset is needed.
  reg a, b, c, d;

  wire       shift = in_valid & ~in_last;
  wire       cls   = (x0 ^ x3) & (x2 | (x1 & ~x4));
  wire [3:0] nxt   = ({4{shift}} & {b, a, x1, cls}) | ({4{~shift}} & {c, b, a, d});

  always @(posedge clk) begin
    {c, b, a, d} <= nxt;
  end

  // The unit, from the state and the last letter.
  wire z = ~(a | b | c | d);

  wire y2 = (~c & d & (a | x3 | (x4 & ~x0)))
          | (~a & ~d & ((b & ~x3) | (c & ~b & (x4 | x3 | x0))))
          | (~a & ((x3 & ~x2) | (x1 & ~x4 & ~c)))
          | (a & ~b & x2 & ~x3 & x0);

  wire y1 = (~c & b & (~x0 | (a & ~d)))
          | (b & x3 & ~x1)
          | (a & ~b & x2 & (~x0 | (c & ~x3)))
          | (~b & x3 & x1 & ~(x0 & c))
          | (~x0 & ~x4 & ~b & ~d)
          | (~x2 & ~x0 & ~a & d)
          | (~x2 & ~x1 & ~c & ~d)
          | (z & x0);

  wire y0 = (x3 & x2 & ~d)
          | (x4 & ~b & (x2 | a))
          | (a & d & (x2 | (x3 & ~b)))
          | (c & d & (x4 | (x3 & x0)))
          | (b & ~x0 & ((~a & ~d) | (~x4 & ~x3)))
          | (z & (x0 | x1));

  // The result moves together with the last letter.
  wire out_valid = in_valid & in_last;
  wire in_ready  = out_ready | ~in_last;

  assign uo_out  = {5'b00000, y2, y1, y0};
  assign uio_out = {4'b0000, out_valid, in_ready, 2'b00};
  assign uio_oe  = 8'b0000_1100;

  wire _unused = &{1'b0, ena, rst_n, ui_in[7:5], uio_in[7:5], uio_in[3:2]};
endmodule
