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

  // The result is offered with the last letter, and moves with it.
  wire out_valid = in_valid & in_last;
  wire in_ready  = ~in_last | out_ready;

  // The low five bits of the letter on offer.
  wire v = ui_in[4];
  wire w = ui_in[3];
  wire x = ui_in[2];
  wire y = ui_in[1];
  wire z = ui_in[0];

  // A four-bit signature of the three letters before the last one.
  // Each word overwrites it in full, so no result depends on earlier state.
  // The one short word, ARM, leaves c stale, and is decoded without c.
  reg a, b, c, d;

  always @(posedge clk) begin
    if (in_valid & ~in_last) begin
      a <= y;
      b <= a;
      c <= b ^ w;
      d <= v | (x & ~y & ~(w & z));
    end
  end

  // The unit, from the signature and the last letter.
  wire mute = x & ~a & ~b & ~c & d;

  wire u2_n = (v & a)
            | (a & d & (w | b))
            | (~w & y & ~c)
            | (~w & b & c & d)
            | (~y & c & ~d & (~b | z))
            | (~v & x & ~a & ~b & d)
            | (~x & ~y & ~z & c)
            | (y & ~z & b);

  wire u1 = (~z & d & (~c | w))
          | (~x & ~z & c)
          | (~y & b & c & ~(v & d))
          | (w & ~a & ~c)
          | (x & a & ~b & ~c & ~d)
          | (w & y & a & ~b)
          | (~w & z & a & d & (b | c))
          | (~v & ~w & ~z & ~d)
          | mute;

  wire u0 = (v & ~b & (x | a))
          | (~w & ~a & b & c)
          | (w & ~b & ~d)
          | (y & ~a & ~d)
          | (y & z & c)
          | (w & x & z)
          | (~v & ~w & b & ~d)
          | (~x & ~z & c & d)
          | mute;

  assign uo_out  = {5'b00000, ~u2_n, u1, u0};
  assign uio_out = {4'b0000, out_valid, in_ready, 2'b00};
  assign uio_oe  = 8'b0000_1100;

  wire _unused = &{1'b0, ena, rst_n, ui_in[7:5], uio_in[7:5], uio_in[3:2]};
endmodule
