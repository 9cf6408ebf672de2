// Eight debouncers, each of which counts how long its input has stayed the same.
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
  for (genvar i = 0; i < 8; i = i + 1) begin : switches
    reg [4:0] equal;
    reg last, steady;

    always @(posedge clk) begin
      if (!rst_n) begin
        equal <= 5'd16;
        last <= 1'b0;
        steady <= 1'b0;
      end else begin
        last <= ui_in[i];
        if (ui_in[i] != last) equal <= 5'd1;
        else if (equal < 5'd16) equal <= equal + 5'd1;
        if (ui_in[i] == last && equal >= 5'd15) steady <= last;
      end
    end

    assign uo_out[i] = steady;
  end

  assign uio_out = 8'd0;
  assign uio_oe  = 8'd0;
endmodule
