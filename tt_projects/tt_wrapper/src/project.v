module tt_um_counter (
    input wire [7:0] ui_in,
    input wire [7:0] uio_in,
    input wire ena,
    input wire clk,
    input wire rst_n,
    output wire [7:0] uo_out,
    output wire [7:0] uio_out,
    output wire [7:0] uio_oe
);
  wire [3:0] count;

  counter_4bit counter (
      .clk  (clk),
      .rst  (!rst_n),
      .en   (ui_in[0]),
      .count(count)
  );

  assign uo_out  = {4'd0, count};
  assign uio_out = 8'd0;
  assign uio_oe  = 8'd0;
endmodule
