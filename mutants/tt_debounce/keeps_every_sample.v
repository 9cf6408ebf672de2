// Eight debouncers, each with a shift register of its samples.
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
    reg [14:0] earlier;
    reg steady;
    wire [15:0] samples = {earlier, ui_in[i]};

    always @(posedge clk) begin
      if (!rst_n) begin
        earlier <= 15'd0;
        steady <= 1'b0;
      end else begin
        earlier <= samples[14:0];
        if (samples == 16'hFFFF) steady <= 1'b1;
        else if (samples == 16'h0000) steady <= 1'b0;
      end
    end

    assign uo_out[i] = steady;
  end

  assign uio_out = 8'd0;
  assign uio_oe  = 8'd0;
endmodule
