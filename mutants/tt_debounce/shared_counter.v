// Debounces the eight switches as one word.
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
  reg [7:0] last, steady;
  reg [3:0] repeats;

  always @(posedge clk) begin
    if (!rst_n) begin
      last <= 8'd0;
      steady <= 8'd0;
      repeats <= 4'd0;
    end else begin
      last <= ui_in;
      if (ui_in != last) repeats <= 4'd0;
      else if (repeats != 4'd14) repeats <= repeats + 4'd1;
      else steady <= last;
    end
  end

  assign uo_out  = steady;

  assign uio_out = 8'd0;
  assign uio_oe  = 8'd0;
endmodule
