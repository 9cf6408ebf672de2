// The counter drives the low output pins directly, and is enabled only out of reset.
module tt_um_counter (
    input  wire [7:0] ui_in,
    output wire [7:0] uo_out,
    input  wire [7:0] uio_in,
    output wire [7:0] uio_out,
    output wire [7:0] uio_oe,
    input  wire       ena,
    input  wire       clk,
    input  wire       rst_n
);
  counter_4bit counter (
      .clk  (clk),
      .rst  (!rst_n),
      .en   (rst_n && ui_in[0]),
      .count(uo_out[3:0])
  );

  assign {uio_oe, uio_out, uo_out[7:4]} = 20'd0;

  wire _unused = &{ena, uio_in, ui_in[7:1], 1'b0};
endmodule
