// Eight bit-sliced de Bruijn shift counters count the samples in a row that differ from the output.
module tt_um_debounce (
    input  wire [7:0] ui_in,
    output wire [7:0] uo_out,
    input  wire [7:0] uio_in,
    output wire [7:0] uio_out,
    output wire [7:0] uio_oe,
    input  wire       ena,
    input  wire       clk,
    input  wire       rst_n
);
  // Switch i counts in {s3[i], s2[i], s1[i], s0[i]}: 16 states, from 0000 to 1000 and round.
  reg [7:0] s3, s2, s1, s0;
  reg [7:0] level;

  wire [7:0] running = {8{rst_n}};
  wire [7:0] counting = running & (ui_in ^ level);
  wire [7:0] low_zero = ~(s2 | s1 | s0);
  wire [7:0] last_state = s3 & low_zero;

  always @(posedge clk) begin
    s0    <= counting & (s3 ^ (s2 | low_zero));
    s1    <= counting & s0;
    s2    <= counting & s1;
    s3    <= counting & s2;
    level <= running & ((last_state & ui_in) | (~last_state & level));
  end

  assign uo_out  = level;
  assign uio_out = 8'd0;
  assign uio_oe  = 8'd0;

  wire _unused = &{ena, uio_in, 1'b0};
endmodule
