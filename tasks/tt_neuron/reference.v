// The given neuron on the pins of a Tiny Tapeout chip.
module tt_um_neuron (
    input  wire [7:0] ui_in,
    output reg  [7:0] uo_out,
    input  wire [7:0] uio_in,
    output wire [7:0] uio_out,
    output wire [7:0] uio_oe,
    input  wire       ena,
    input  wire       clk,
    input  wire       rst_n
);
  localparam [1:0] LOAD = 2'b01, MULTIPLY = 2'b10, CLEAR = 2'b11;

  wire [1:0] command = uio_in[1:0];
  wire [23:0] activation;
  reg [7:0] a, b;
  reg waiting;

  always @(posedge clk) begin
    if (!rst_n) begin
      a <= 8'd0;
      waiting <= 1'b0;
    end else begin
      if (command == LOAD) a <= ui_in;
      waiting <= command == MULTIPLY;
    end
    b <= ui_in;  // read only in the cycle after MULTIPLY, so it needs no enable
  end

  neuron_relu neuron (
      .clk       (clk),
      .rst       (!rst_n),
      .clear     (command == CLEAR),
      .en        (waiting),
      .a         (a),
      .b         (b),
      .activation(activation)
  );

  always @* begin
    case (uio_in[3:2])
      2'd0: uo_out = activation[7:0];
      2'd1: uo_out = activation[15:8];
      2'd2: uo_out = activation[23:16];
      default: uo_out = 8'd0;
    endcase
  end

  assign uio_out = 8'd0;
  assign uio_oe  = 8'd0;
endmodule
