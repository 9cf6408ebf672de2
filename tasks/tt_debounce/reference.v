// Eight debouncers. Each counts the samples in a row that differ from its output.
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
  debouncer switches[7:0] (
      .clk   (clk),
      .rst_n (rst_n),
      .sample(ui_in),
      .steady(uo_out)
  );

  assign uio_out = 8'd0;
  assign uio_oe  = 8'd0;
endmodule

module debouncer (
    input  wire clk,
    input  wire rst_n,
    input  wire sample,
    output reg  steady
);
  reg [3:0] run;

  always @(posedge clk) begin
    if (!rst_n) begin
      run <= 4'd0;
      steady <= 1'b0;
    end else if (sample == steady) begin
      run <= 4'd0;
    end else begin
      run <= run + 4'd1;  // wraps to 0 as the output turns
      if (run == 4'd15) steady <= sample;
    end
  end
endmodule
