// What test.py sees as `dut`: the design's pins, and power for a netlist.
`timescale 1ns / 1ps

module tb;
  reg  [7:0] ui_in;
  reg  [7:0] uio_in;
  reg        ena;
  reg        clk;
  reg        rst_n;
  wire [7:0] uo_out;
  wire [7:0] uio_out;
  wire [7:0] uio_oe;
`ifdef GL_TEST
  supply1 power;
  supply0 ground;
`endif

  tt_um_counter project (
`ifdef GL_TEST
      .VPWR(power),
      .VGND(ground),
`endif
      .ui_in(ui_in),
      .uio_in(uio_in),
      .ena(ena),
      .clk(clk),
      .rst_n(rst_n),
      .uo_out(uo_out),
      .uio_out(uio_out),
      .uio_oe(uio_oe)
  );

  initial begin
    $dumpfile("tb.vcd");
    $dumpvars(0, tb);
  end
endmodule
